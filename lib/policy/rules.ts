import { type ASTNode, Environment, type ParseResult } from '@marcbachmann/cel-js';
import { LRUCache } from 'lru-cache';
import { WIRE_LIMITS } from '../wire/limits.js';
import { asBytes, isBytes } from '../wire/value.js';

export interface RuleInput {
  params?: unknown;
  target?: string;
  context?: unknown;
  confidence?: number;
  facts: Record<string, unknown>;
  now: number;
}

interface Rule {
  run: ParseResult;
  nodes: number;
  /** How many loops stand inside one another. */
  nesting: number;
  longestLiteral: number;
  calls: Set<string>;
}

/** The most steps that one rule may take, estimated before it runs. */
export const RULE_BUDGET = 20_000_000;

const LOOPS: ReadonlySet<string> = new Set(['all', 'exists', 'exists_one', 'map', 'filter']);
/** `matches` backtracks, and `bind` lets a short rule double a value again and again. */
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
  return created;
}

let environment: Environment | undefined;
const parsed = new LRUCache<string, Rule>({ max: 2000 });

function measure(node: unknown, loops: number, rule: Rule): void {
  if (Array.isArray(node)) {
    rule.longestLiteral = Math.max(rule.longestLiteral, node.length);
    for (const child of node) measure(child, loops, rule);
    return;
  }
  if (typeof node !== 'object' || node === null || !('op' in node)) return;
  const { op, args } = node as ASTNode;
  rule.nodes++;
  if (op === 'call' || op === 'rcall') rule.calls.add(args[0]);
  const isLoop = op === 'rcall' && LOOPS.has(args[0]);
  rule.nesting = Math.max(rule.nesting, isLoop || (op === 'in' && args[1].op !== 'list') ? loops + 1 : loops);
  if (isLoop) {
    measure(args[1], loops, rule);
    measure(args[2], loops + 1, rule);
  } else measure(args, loops, rule);
}

function parse(source: string): Rule {
  let rule = parsed.get(source);
  if (!rule) {
    environment ??= createEnvironment();
    rule = { run: environment.parse(source), nodes: 0, nesting: 0, longestLiteral: 1, calls: new Set() };
    measure(rule.run.ast, 0, rule);
    parsed.set(source, rule);
  }
  return rule;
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
    const { valid, type = '', error } = rule.run.check();
    if (!valid) return invalid(error);
    if (!(gives === 'bool' ? ['dyn', 'bool'] : ['dyn', 'int', 'double']).includes(type))
      return `does not give a ${gives}`;
    const costly = author === 'agent' && POLICY_ONLY.find((name) => rule.calls.has(name));
    return costly ? `uses ${costly}(), which only the policy's own rules may` : undefined;
  } catch (error) {
    return invalid(error);
  }
}

/** The values that a set of rules will see, converted once and only if a rule runs. */
export class RuleScope {
  private variables: Record<string, unknown> | undefined;
  private longest = 1;

  constructor(private readonly input: RuleInput) {}

  /** `error` covers a missing field, a wrong type and a rule too costly for this input. */
  holds(source: string): boolean | 'error' {
    const value = this.evaluate(source);
    return typeof value === 'boolean' ? value : 'error';
  }

  number(source: string): number | undefined {
    const value = this.evaluate(source);
    return typeof value === 'bigint' || Number.isFinite(value) ? Number(value) : undefined;
  }

  private evaluate(source: string): unknown {
    const { params, target, context, confidence, facts, now } = this.input;
    this.variables ??= {
      params: this.convert(params),
      context: this.convert(context),
      facts: this.convert(facts),
      target,
      confidence,
      now: new Date(now),
    };
    try {
      const { run, nodes, nesting, longestLiteral } = parse(source);
      const cost = nodes * Math.max(this.longest, longestLiteral) ** nesting;
      return cost > RULE_BUDGET ? undefined : run(this.variables);
    } catch {
      return undefined;
    }
  }

  /** CEL wants integers as BigInt. Maps keep keys such as `constructor` from meaning anything. */
  private convert(value: unknown): unknown {
    if (Number.isSafeInteger(value)) return BigInt(value as number);
    if (typeof value !== 'object' || value === null) return value;
    if (isBytes(value)) return new Uint8Array(asBytes(value));
    const size = Array.isArray(value) ? value.length : Object.keys(value).length;
    this.longest = Math.max(this.longest, size);
    if (Array.isArray(value)) return value.map((item) => this.convert(item));
    return new Map(Object.entries(value).map(([key, item]) => [key, this.convert(item)]));
  }
}
