import { type ASTNode, Environment, type ParseResult } from '@marcbachmann/cel-js';
import { LRUCache } from 'lru-cache';
import { WIRE_LIMITS } from '../wire/limits.js';
import { asBytes, isBytes } from '../wire/value.js';
import { Meter, matches } from './rule-meter.js';

/** What one call shows to its rules. */
export interface RuleInput {
  params?: unknown;
  target?: string;
  context?: unknown;
  confidence?: number;
}

/** A pattern is costly to compile, and `bind` is of no use in a rule as short as an agent's. */
const POLICY_ONLY = ['matches', 'bind'];
const ARITHMETIC: Readonly<Record<string, (left: number, right: number) => number>> = {
  '+': (left, right) => left + right,
  '-': (left, right) => left - right,
  '*': (left, right) => left * right,
  '/': (left, right) => left / right,
};

function createEnvironment(): Environment {
  const created = new Environment({ homogeneousAggregateLiterals: false, limits: { maxDepth: 64 } });
  for (const name of ['params', 'target', 'context', 'confidence', 'facts']) created.registerVariable(name, 'dyn');
  created.registerVariable('now', 'google.protobuf.Timestamp');
  // JSON has one kind of number, so a price of 10 must work wherever 10.5 does.
  for (const [operator, apply] of Object.entries(ARITHMETIC)) {
    const mixed = (left: unknown, right: unknown): number => apply(Number(left), Number(right));
    created
      .registerOperator(`int ${operator} double: double`, mixed)
      .registerOperator(`double ${operator} int: double`, mixed);
  }
  Meter.install(created);
  return created;
}

let environment: Environment | undefined;
const metered = new LRUCache<string, ParseResult>({ max: 2000, memoMethod: (source) => parse(`metered(${source}\n)`) });

function parse(source: string): ParseResult {
  environment ??= createEnvironment();
  return environment.parse(source);
}

function* nodesIn(node: unknown): Generator<ASTNode> {
  if (Array.isArray(node)) for (const child of node) yield* nodesIn(child);
  else if (typeof node === 'object' && node !== null && 'op' in node) {
    yield node as ASTNode;
    yield* nodesIn((node as ASTNode).args);
  }
}

function callProblem(node: ASTNode, author: 'policy' | 'agent'): string | undefined {
  if (node.op !== 'rcall') return undefined;
  const [name, , [pattern]] = node.args;
  if (author === 'agent' && POLICY_ONLY.includes(name)) return `uses ${name}(), which only the policy's own rules may`;
  // This throws for a pattern that is not RE2's.
  if (name === 'matches' && pattern?.op === 'value') matches('', pattern.args);
  return undefined;
}

/** Why a rule cannot be used, if it cannot. For a policy's rule this may quote it; for an agent's it never does. */
export function ruleProblem(
  source: string,
  author: 'policy' | 'agent',
  gives: 'bool' | 'number' = 'bool',
): string | undefined {
  if (source.length > WIRE_LIMITS.ruleLength) return `is longer than ${WIRE_LIMITS.ruleLength} characters`;
  const invalid = (error: unknown): string =>
    author === 'policy' && error instanceof Error
      ? `is not valid CEL (${error.message.split('\n')[0]})`
      : 'is not valid CEL';
  try {
    const rule = parse(source);
    const { valid, type = '', error } = rule.check();
    if (!valid) return invalid(error);
    if (!(gives === 'bool' ? ['dyn', 'bool'] : ['dyn', 'int', 'double']).includes(type))
      return `does not give a ${gives}`;
    return Array.from(nodesIn(rule.ast), (node) => callProblem(node, author)).find(Boolean);
  } catch (error) {
    return invalid(error);
  }
}

/** CEL wants integers as BigInt. Maps keep keys such as `constructor` from meaning anything. */
function toCel(value: unknown): unknown {
  if (Number.isSafeInteger(value)) return BigInt(value as number);
  if (typeof value !== 'object' || value === null) return value;
  if (isBytes(value)) return new Uint8Array(asBytes(value));
  if (Array.isArray(value)) return value.map(toCel);
  return new Map(Object.entries(value).map(([key, item]) => [key, toCel(item)]));
}

export interface RuleScope {
  /** `error` covers a missing field, a wrong type and a decision that has used up its steps. */
  holds(source: string): boolean | 'error';
  number(source: string): number | undefined;
}

/** Evaluates the rules of one decision. They share one budget, and a value is converted once, if a rule runs at all. */
export class Rules {
  private readonly meter = new Meter();
  private readonly converted = new Map<unknown, unknown>();

  constructor(
    private readonly facts: Record<string, unknown>,
    private readonly now: number,
  ) {}

  about(input: RuleInput): RuleScope {
    return {
      holds: (source) => {
        const value = this.evaluate(source, input);
        return typeof value === 'boolean' ? value : 'error';
      },
      number: (source) => {
        const value = this.evaluate(source, input);
        return typeof value === 'bigint' || Number.isFinite(value) ? Number(value) : undefined;
      },
    };
  }

  private evaluate(source: string, { params, context, target, confidence }: RuleInput): unknown {
    const variables = {
      params: this.convert(params),
      context: this.convert(context),
      facts: this.convert(this.facts),
      target,
      confidence,
      now: new Date(this.now),
    };
    return this.meter.measure(() => metered.memo(source)(variables));
  }

  private convert(value: unknown): unknown {
    if (!this.converted.has(value)) this.converted.set(value, toCel(value));
    return this.converted.get(value);
  }
}
