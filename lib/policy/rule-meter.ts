import type { ASTNode, Environment } from '@marcbachmann/cel-js';
import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';
import { WIRE_LIMITS } from '../wire/limits.js';
import { costOf, ERROR_STEPS } from './rule-cost.js';

/** The library evaluates every node below a rule's root through this, and hands it to macros. */
interface Evaluator {
  run(node: ASTNode, context: unknown): unknown;
}

/** An operator or a call whose operands are being evaluated. */
interface Operation {
  name: string;
  nodes: readonly ASTNode[];
  operands: unknown[];
  missing: number;
}

const SPENT = new Error('The rules have used their steps.');
const OPERATORS: ReadonlySet<string> = new Set(['+', '==', '!=', '<', '<=', '>', '>=', 'in']);
const LOOPS: ReadonlySet<string> = new Set(['all', 'exists', 'exists_one', 'map', 'filter']);

const patterns = new LRUCache<string, RE2JS>({ max: 200, memoMethod: (pattern) => RE2JS.compile(pattern) });

/** CEL's patterns are RE2's, which never backtrack. The library would use JavaScript's. */
export function matches(text: unknown, pattern: unknown): boolean {
  if (typeof text !== 'string' || typeof pattern !== 'string') throw new TypeError('matches() takes strings.');
  return patterns.memo(pattern).test(text);
}

function of(name: string, nodes: readonly ASTNode[]): Operation {
  return { name, nodes, operands: Array(nodes.length), missing: nodes.length };
}

function operationOf(node: ASTNode): Operation | undefined {
  if (node.op === 'call') return node.args[0] === 'has' ? undefined : of(node.args[0], node.args[1]);
  if (node.op === 'rcall') {
    const [name, receiver, rest] = node.args;
    return of(name, LOOPS.has(name) ? [receiver] : [receiver, ...rest]);
  }
  return OPERATORS.has(node.op) ? of(node.op, node.args as ASTNode[]) : undefined;
}

/** Counts the steps that rules really take, and charges each operation before it runs. Counting is deterministic. */
export class Meter {
  private static running: Meter | undefined;
  private left: number = WIRE_LIMITS.ruleSteps;
  private operation: Operation | undefined;

  /** Registers `metered(rule)`, under which alone a rule is counted. */
  static install(environment: Environment): void {
    environment.registerFunction('metered(ast): dyn', ({ args: [rule] }: { args: [ASTNode] }) => ({
      async: false,
      typeCheck: (checker: { check(node: ASTNode, context: unknown): unknown }, _macro: unknown, context: unknown) =>
        checker.check(rule, context),
      evaluate(evaluator: Evaluator, _macro: unknown, context: unknown): unknown {
        if (!Object.hasOwn(evaluator, 'run')) {
          const run = evaluator.run.bind(evaluator);
          evaluator.run = (node, within) => (Meter.running as Meter).step(node, within, evaluator, run);
        }
        return evaluator.run(rule, context);
      },
    }));
  }

  /** Undefined after an error, and once the steps are used up. */
  measure(evaluate: () => unknown): unknown {
    Meter.running = this;
    try {
      const value = evaluate();
      return this.left < 0 ? undefined : value;
    } catch {
      return undefined;
    }
  }

  private spend(steps: number): void {
    this.left -= steps;
    if (this.left < 0) throw SPENT;
  }

  private step(node: ASTNode, context: unknown, evaluator: Evaluator, run: Evaluator['run']): unknown {
    this.spend(1);
    const outer = this.operation;
    const inner = operationOf(node);
    this.operation = inner;
    let value: unknown;
    try {
      value =
        inner?.name === 'matches'
          ? matches(...(inner.nodes.map((operand) => evaluator.run(operand, context)) as [unknown, unknown]))
          : run(node, context);
    } catch (error) {
      this.left -= ERROR_STEPS;
      throw error;
    } finally {
      this.operation = outer;
    }
    if (outer) this.collect(outer, node, value);
    return value;
  }

  private collect(operation: Operation, node: ASTNode, value: unknown): void {
    const { name, nodes, operands } = operation;
    const position = nodes.indexOf(node);
    if (position < 0) return;
    operands[position] = value;
    if (--operation.missing > 0) return;
    // A loop pays for each turn as it goes, but lists a map's keys first.
    if (LOOPS.has(name)) this.spend(value instanceof Map ? value.size : 0);
    else this.spend(costOf(name, operands));
  }
}
