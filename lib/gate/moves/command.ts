import { keys } from '../../wire/keys.js';
import type { Draft, Verdict } from '../draft.js';
import type { Commanded } from '../events.js';
import { abandonChain } from './abandon.js';
import { fillSlot } from './ending.js';
import { turnDown } from './hold.js';
import { decideOutcome } from './outcome.js';
import { decidePerformed } from './performed.js';
import { settle } from './permit.js';

const note = (code: string, message: string): Verdict => ({ decision: 'note', reason: { code, message } });

function cancel(draft: Draft, { by, command }: Commanded): Verdict {
  const erases = command.kind === 'erase';
  if (erases) draft.updateHead({ erased: true });
  if (draft.head.ending) return note('erased', `${by} is erasing the chain's content`);
  return abandonChain(
    draft,
    { code: 'chain.canceled', message: `${by} canceled the chain${erases ? ' to erase it' : ''}` },
    'canceled',
  );
}

function carryOut(draft: Draft, commanded: Commanded): Verdict {
  const { by, ref, command, subject } = commanded;
  switch (subject.type) {
    case 'refused':
      return { decision: 'note', reason: subject.denial };
    case 'repeat':
      return note('repeat', `${by} had already said so`);
    case 'chain':
      return cancel(draft, commanded);
    case 'turn':
      return {
        ...note('feedback', `${by} judged the decision`),
        correct: command.kind === 'feedback' && command.correct,
      };
    case 'hold': {
      const { hold, outcome } = subject;
      if (outcome) return decideOutcome(draft, outcome, { ...hold, votes: [...hold.votes, by] });
      const vote = command.kind === 'reject' ? { by, ref, command } : undefined;
      return turnDown(
        draft,
        hold,
        { code: 'approval.rejected', message: `${by} rejected it`, remedy: "Act on the approver's reason." },
        vote,
      );
    }
    case 'permit': {
      const landed = command.kind === 'resolve' && command.status === 'done';
      const reason = {
        code: landed ? 'done' : 'write.not-performed',
        message: `${by} found that the write ${landed ? 'took' : 'had no'} effect`,
      };
      settle(
        draft,
        subject.permit,
        landed ? { status: 'done', source: { by, ref } } : { status: 'failed', ...reason },
        !landed,
      );
      return { decision: 'allow', reason };
    }
    case 'outcome': {
      const { slot } = subject.outcome.turn;
      if (subject.again && slot) fillSlot(draft, slot, null);
      else if (subject.again) draft.updateHead({ ending: undefined });
      return decideOutcome(draft, subject.outcome);
    }
    case 'performed':
      return decidePerformed(draft, subject.performed);
    case 'resend':
      draft.effects.push(...subject.effects);
      return note('resent', `${by} had the run's messages sent again`);
  }
}

/** An approver's or operator's command. Whatever comes of it, its sender gets a receipt. */
export function decideCommand(draft: Draft, commanded: Commanded): Verdict {
  const verdict = carryOut(draft, commanded);
  const { code, message, remedy } = verdict.reason;
  const refused = commanded.subject.type === 'refused';
  draft.effects.push({
    type: 'receipt',
    key: keys.receiptFor(commanded.ref.key),
    receipt: {
      status: refused ? 'refused' : 'accepted',
      decision: verdict.decision,
      code,
      message: refused ? `${message}. ${remedy}` : message,
    },
  });
  return verdict;
}
