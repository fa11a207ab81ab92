import { groundedPathExists, labelsIn } from '../disclosure/index.js';
import { formatPath, type Path } from '../wire/value.js';
import { type Contract, type Guards, type Policy, unseen } from './policy.js';
import { type Problem, quoted } from './problems.js';

function* leaks(
  policy: Policy,
  path: Path,
  what: string,
  from: string,
  to: string,
  declassify: string[],
): Generator<Problem> {
  const labels = unseen(policy, to, policy.agents[from]?.sees ?? [], declassify);
  if (labels.length === 0) return;
  yield {
    path: formatPath(path),
    message: `${what} carries everything that ${from} sees, and ${to} does not see ${quoted(labels)}. Stop passing it, add the labels to what ${to} sees, or list them under "declassify".`,
  };
}

function* ungroundable(path: Path, { grounded }: Guards, contract: Contract, also?: string): Generator<Problem> {
  for (const field of grounded) {
    if (field === also || groundedPathExists(contract, field)) continue;
    yield {
      path: formatPath([...path, 'grounded']),
      message: `${JSON.stringify(field)} is not a declared field. Name one, as in "account" or "items[].sku".`,
    };
  }
}

/** The problems that show only in a whole, well-formed policy: chiefly labelled data that could flow downhill. */
export function* flowProblems(policy: Policy): Generator<Problem> {
  for (const [from, routes] of Object.entries(policy.routes)) {
    for (const [to, route] of Object.entries(routes)) {
      const path = ['routes', from, to];
      if (route.history !== 'none') yield* leaks(policy, [...path, 'history'], 'History', from, to, route.declassify);
      yield* ungroundable(path, route, route.context);
    }
  }
  for (const [name, segment] of Object.entries(policy.memory)) {
    for (const writer of segment.write) {
      for (const reader of segment.read)
        yield* leaks(policy, ['memory', name], 'An entry', writer, reader, segment.declassify);
    }
  }
  for (const [name, action] of Object.entries(policy.actions)) {
    yield* ungroundable(['actions', name], action, action.params, 'target');
    const hidden = unseen(policy, action.performedBy, labelsIn(action.params));
    if (hidden.length === 0) continue;
    yield {
      path: formatPath(['actions', name, 'params']),
      message: `Params are never altered, and ${action.performedBy} does not see ${quoted(hidden)}. Add the labels to what it sees.`,
    };
  }
}
