import { type Denial, isDenial } from '../policy/denial.js';
import { type Policy, type RoutePolicy, unseen } from '../policy/policy.js';
import type { AuthoredStep } from '../wire/delivery.js';
import type { AgentCall, ConstraintInput, Withheld } from '../wire/envelope.js';
import { isPlainObject, own } from '../wire/value.js';
import { labelsShownTo } from './approvers.js';
import { topLevelNames } from './contract/inspect.js';
import { Echoes } from './echo.js';
import { disclose, type FieldTerms, secretsOf, select } from './fields.js';
import { judgeSteps, keepWholeGroups } from './history.js';
import { MASK } from './markers.js';
import { isPlace, secretsAt } from './repeats.js';
import { isUnder, Listing, labelReason, namedPath, outside, screened } from './withheld.js';
import { filterWording } from './wording.js';

export interface DisclosedCall {
  task: string;
  context: unknown;
  questions: string[];
  constraints: ConstraintInput[];
  history: AuthoredStep[];
  withheld: Withheld[];
  /** The declared top-level fields that pass. They are the policy's words, so the evidence may hold them. */
  fields: string[];
}

export function hiddenFrom(policy: Policy, agent: string): (label: string) => boolean {
  return (label) => unseen(policy, agent, [label]).length > 0;
}

/** The labels that whatever `author` writes may carry, and that may not reach `recipient`. */
export function taintOf(policy: Policy, author: string, recipient: string, declassify: readonly string[]): string[] {
  const sees = own(policy.agents, author)?.sees ?? labelsShownTo(policy, author, recipient);
  return unseen(policy, recipient, sees, declassify);
}

export function contextTerms(policy: Policy, to: string, route: RoutePolicy): FieldTerms {
  const { context: contract, labelled } = route;
  return { root: 'context', contract, hides: hiddenFrom(policy, to), labelled, prohibited: policy.prohibited };
}

function filterHistory(
  steps: readonly AuthoredStep[],
  { prohibited }: Policy,
  route: RoutePolicy,
  echoes: Echoes,
  listing: Listing,
): AuthoredStep[] {
  const refuses = (kind: string): string | undefined => {
    if (kind === 'unknown') return 'unknown';
    return route.omitSteps.includes(kind) ? 'omitted' : undefined;
  };
  return keepWholeGroups(judgeSteps(steps, { prohibited, echoes, refuses }), listing);
}

/** What the recipient of a call gets. `steps` is all the history that could pass, inherited and own. */
export function discloseCall(
  policy: Policy,
  from: string,
  route: RoutePolicy,
  call: AgentCall,
  steps: readonly AuthoredStep[],
): DisclosedCall | Denial {
  const terms = contextTerms(policy, call.to, route);
  const selection = select(terms, call.context === undefined ? {} : call.context, call.withheld);
  if (isDenial(selection)) return selection;
  const listing = new Listing();
  const { value: context = {}, echoes } = disclose(terms, selection, listing);
  // History and questions carry all that their author sees. The compiler refuses such history, but not such questions.
  const taint = taintOf(policy, from, call.to, route.declassify);
  const tainted = taint.length > 0 ? labelReason('label', taint) : undefined;
  if (tainted && call.questions?.length) listing.add(['questions'], tainted);
  const said = tainted ? { ...call, questions: undefined } : call;
  const wording = filterWording(said, route, { prohibited: policy.prohibited, echoes }, listing);

  const bar = route.history === 'none' ? 'history' : tainted;
  if (bar && steps.length > 0) listing.add(['history'], bar);
  const repeated = bar ? [] : secretsAt(call.withheld ?? [], steps);
  const inSteps =
    repeated.length > 0
      ? new Echoes([...secretsOf(selection.removals, policy.prohibited).all, ...repeated], selection.value)
      : echoes;
  const history = bar ? [] : filterHistory(steps, policy, route, inSteps, listing);
  // A path that the sender listed in a step holds keys of that step, which may be among those just withheld.
  const listed = outside(selection.removals, call.withheld ?? [])
    .filter((entry) => !isPlace(entry))
    .map((entry) =>
      history.length < steps.length && isUnder('history', entry)
        ? { ...entry, path: namedPath(entry.path, undefined) }
        : entry,
    );
  const passes = (name: string): boolean =>
    isPlainObject(context) && own(context, name) !== undefined && context[name] !== MASK;
  return {
    task: route.task ?? wording.task ?? '',
    context,
    questions: wording.questions ?? [],
    constraints: wording.constraints ?? [],
    history,
    withheld: screened([...listing.entries, ...listed], terms, echoes),
    fields: [...topLevelNames(route.context)].filter(passes),
  };
}
