import { groundedPathExists, labelsIn } from '../disclosure/index.js';
import { formatPath, own, type Path } from '../wire/value.js';
import { contract } from './fields.js';
import { entriesIn, fieldsIn, wordsIn } from './names.js';
import type { Contract } from './policy.js';
import { type Problem, quoted } from './problems.js';

// These checks span several parts of a config. They read it as it was given and pass over what is malformed,
// so that their problems are reported together with all the others.

/** The labels that each agent sees. */
type Sight = Record<string, string[]>;

function hiddenFrom(sight: Sight, agent: unknown, labels: readonly string[], declassify?: unknown): string[] {
  const sees = typeof agent === 'string' ? own(sight, agent) : undefined;
  return sees ? labels.filter((label) => !sees.includes(label) && !wordsIn(declassify).includes(label)) : [];
}

function* leaks(
  sight: Sight,
  path: Path,
  what: string,
  from: string,
  to: string,
  declassify: unknown,
): Generator<Problem> {
  const labels = hiddenFrom(sight, to, own(sight, from) ?? [], declassify);
  if (labels.length === 0) return;
  yield {
    path: formatPath(path),
    message: `${what} carries everything that ${from} sees, and ${to} does not see ${quoted(labels)}. Stop passing it, add the labels to what ${to} sees, or list them under "declassify".`,
  };
}

function* ungroundable(path: Path, fields: readonly string[], declared: Contract | undefined): Generator<Problem> {
  for (const field of fields) {
    if (!declared || groundedPathExists(declared, field)) continue;
    yield {
      path: formatPath([...path, 'grounded']),
      message: `${JSON.stringify(field)} is not a declared field. Name one, as in "account" or "items[].sku".`,
    };
  }
}

function* routeProblems(sight: Sight, from: string, routes: unknown): Generator<Problem> {
  for (const [to, { history, declassify, grounded, context = {} }] of entriesIn(routes)) {
    const path = ['routes', from, to];
    if (history === 'full' || history === 'on-demand')
      yield* leaks(sight, [...path, 'history'], 'History', from, to, declassify);
    if (grounded) yield* ungroundable(path, wordsIn(grounded), contract.safeParse(context).data);
  }
}

function* actionProblems(sight: Sight, name: string, action: Record<string, unknown>): Generator<Problem> {
  const params = contract.safeParse(action.params).data;
  const fields = wordsIn(action.grounded).filter((field) => field !== 'target');
  yield* ungroundable(['actions', name], fields, params);
  const hidden = hiddenFrom(sight, action.performedBy, params ? labelsIn(params) : []);
  if (hidden.length === 0) return;
  yield {
    path: formatPath(['actions', name, 'params']),
    message: `Params are never altered, and ${action.performedBy} does not see ${quoted(hidden)}. Add the labels to what it sees.`,
  };
}

/** Labelled data that could flow to an agent that does not see it, and grounded fields that do not exist. */
export function* flowProblems(config: unknown): Generator<Problem> {
  const { agents, routes, memory, actions } = fieldsIn(config);
  const sight: Sight = Object.fromEntries(entriesIn(agents).map(([name, { sees }]) => [name, wordsIn(sees)]));
  for (const [from, destinations] of entriesIn(routes)) yield* routeProblems(sight, from, destinations);
  for (const [name, { write, read, declassify }] of entriesIn(memory)) {
    for (const writer of wordsIn(write)) {
      for (const reader of wordsIn(read)) yield* leaks(sight, ['memory', name], 'An entry', writer, reader, declassify);
    }
  }
  for (const [name, action] of entriesIn(actions)) yield* actionProblems(sight, name, action);
}
