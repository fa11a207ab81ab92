import type { ProhibitedPolicy, RoutePolicy } from '../policy/policy.js';
import { type AgentCall, type ConstraintInput, constraintSchema } from '../wire/envelope.js';
import type { Path } from '../wire/value.js';
import type { Echoes } from './echo.js';
import { replaceMarkers } from './markers.js';
import { scrub } from './prohibited/index.js';
import type { Listing } from './withheld.js';

export type Wording = Pick<AgentCall, 'task' | 'questions' | 'constraints'>;

// A marker can be longer than what it replaces, and the envelope must still parse.
const LONGEST_TEXT = constraintSchema.shape.text.maxLength ?? undefined;
const LONGEST_RULE = constraintSchema.shape.rule.unwrap().maxLength ?? undefined;
const LONGEST_WORD = 64;

/** Filters the free text of a call. A task is left out if the route has its own. */
export function filterWording(
  call: Wording,
  route: RoutePolicy | undefined,
  { prohibited, echoes }: { prohibited: ProhibitedPolicy; echoes: Echoes },
  listing: Listing,
): Wording {
  const scrubbed = <T>(value: T, path: Path): T => listing.take(scrub(value, path, prohibited));
  const filtered = <T>(value: T, path: Path): T => listing.take(echoes.redact(scrubbed(value, path), path));
  const binding = <T>(value: T, path: Path): T => listing.take(echoes.sensitive.redact(scrubbed(value, path), path));

  function filterConstraint(constraint: ConstraintInput, index: number): ConstraintInput {
    const path = ['constraints', index];
    const listed = listing.entries.length;
    const word = (name: string, filter = scrubbed): string =>
      replaceMarkers(filter(name, path), (marker) => marker.slice(1, -1)).slice(0, LONGEST_WORD);
    const { id, text, rule, action, forbid } = constraint;
    const edited = {
      ...constraint,
      id: word(id, binding),
      text: binding(text, [...path, 'text']).slice(0, LONGEST_TEXT),
      // The gate enforces a rule, so an echo in it must stay.
      ...(rule !== undefined && { rule: scrubbed(rule, [...path, 'rule']).slice(0, LONGEST_RULE) }),
      ...(action !== undefined && { action: word(action) }),
      ...(forbid && { forbid: forbid.map((capability) => word(capability)) }),
    };
    return listing.entries.length === listed ? constraint : edited;
  }

  const isFixed = route?.task !== undefined;
  if (isFixed && call.task && call.task !== route.task) listing.add(['task'], 'fixed');
  return {
    task: isFixed ? undefined : filtered(call.task, ['task']),
    questions: filtered(call.questions, ['questions']),
    constraints: call.constraints?.map(filterConstraint),
  };
}
