import { type Denial, isDenial } from '../policy/denial.js';
import { type Policy, type RoutePolicy, unseen } from '../policy/policy.js';
import type { AuthoredStep } from '../wire/delivery.js';
import type { AgentCall, ConstraintInput, Withheld } from '../wire/envelope.js';
import { isPlainObject, own } from '../wire/value.js';
import { topLevelNames } from './contract/inspect.js';
import type { Echoes } from './echo.js';
import { disclose, type FieldTerms, select } from './fields.js';
import { judgeSteps, keepWholeGroups } from './history.js';
import { MASK } from './markers.js';
import { Listing, labelReason, screened } from './withheld.js';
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
  return unseen(policy, recipient, own(policy.agents, author)?.sees ?? [], declassify);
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

/** Why no history at all passes, if none does. The compiler refuses a route that would need the second reason. */
function historyBar(policy: Policy, from: string, to: string, route: RoutePolicy): string | undefined {
  if (route.history === 'none') return 'history';
  const taint = taintOf(policy, from, to, route.declassify);
  return taint.length > 0 ? labelReason('label', taint) : undefined;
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
  const wording = filterWording(call, route, { prohibited: policy.prohibited, echoes }, listing);
  const bar = historyBar(policy, from, call.to, route);
  if (bar && steps.length > 0) listing.add(['history'], bar);
  const history = bar ? [] : filterHistory(steps, policy, route, echoes, listing);
  const passes = (name: string): boolean =>
    isPlainObject(context) && own(context, name) !== undefined && context[name] !== MASK;
  return {
    task: route.task ?? wording.task ?? '',
    context,
    questions: wording.questions ?? [],
    constraints: wording.constraints ?? [],
    history,
    withheld: screened([...listing.entries, ...(call.withheld ?? [])], terms, echoes),
    fields: [...topLevelNames(route.context)].filter(passes),
  };
}
