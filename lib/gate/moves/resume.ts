import { slotId } from '../../chain/state.js';
import { scrub } from '../../disclosure/prohibited/index.js';
import { type Denial, isDenial } from '../../policy/denial.js';
import { routeOf } from '../../policy/policy.js';
import type { Ending, OpenDelegation } from '../../wire/state.js';
import { own } from '../../wire/value.js';
import { OVERSIZED } from '../checks/limits.js';
import type { Draft, Verdict } from '../draft.js';
import type { Resumption } from '../events.js';
import { closeDelegation } from './ending.js';
import { recall } from './memory.js';
import { deny } from './refuse.js';
import { resultOf } from './result.js';
import { issueRun } from './run.js';

/** Every slot is filled, so the owner gets one new run: the results in call order, its own context and its own steps. */
export function resume(draft: Draft, delegation: OpenDelegation, resumption: Resumption | Denial): Verdict {
  const { policy } = draft;
  const { turn } = delegation;
  closeDelegation(draft, delegation);
  if (isDenial(resumption)) return deny(draft, { turn, denial: resumption });
  if (draft.situation.oversized) return deny(draft, { turn, denial: OVERSIZED });

  const { parent, envelope, sources } = resumption;
  const results = envelope.calls.map((call, index) => {
    const terms = 'action' in call ? own(policy.actions, call.action) : routeOf(policy, turn.agent, call.to);
    const ending = draft.situation.state.slots.get(slotId({ delegation: delegation.id, index })) as Ending;
    return resultOf(policy, ending, sources[index], turn.agent, terms);
  });
  const written = (envelope.history ?? []).filter(({ kind }) => kind !== 'scratchpad');
  const steps = scrub(written, ['history'], policy.prohibited).value.map((step) => ({
    ...step,
    author: turn.agent,
    run: turn.id,
  }));
  const { memoryAnnex, recalled, withheld } = recall(draft, resumption.memory, turn.agent);
  const passage = issueRun(
    draft,
    {
      ...parent,
      ...{ parent: turn.id, attempt: 1, rejections: [], results, memoryAnnex, traceparent: envelope.traceparent },
      steps: [...parent.steps, ...steps],
      withheld: [...parent.withheld.filter(({ path }) => !/^memory\b/.test(path)), ...withheld],
    },
    turn,
  );
  const message = `${turn.agent} gets ${results.length === 1 ? 'its result' : `its ${results.length} results`}`;
  return { decision: 'allow', reason: { code: 'resumed', message }, passages: [{ ...passage, recalled }] };
}
