import { LONGEST_DELAY_MS } from '../backends/ports.js';
import { refToStored } from '../chain/content.js';
import { type ChainState, slotId, turnOf } from '../chain/state.js';
import type { Denial } from '../policy/denial.js';
import type { Command, EnvelopeOf } from '../wire/envelope.js';
import { chainOf, numberOf, OPERATOR, starterOf } from '../wire/ids.js';
import { keys } from '../wire/keys.js';
import type { ChainRecord, Effect } from '../wire/record.js';
import type { OpenPermit, OpenRun, Turn } from '../wire/state.js';
import type { Subject } from './events.js';
import { gatherOutcome, gatherPerformed, type Sources } from './gather.js';

/** As much of a record as is known before its commit. */
export type Past = Omit<ChainRecord, 'v' | 'relay' | 'chain' | 'sequence' | 'previous'>;

export interface CommandSources extends Sources {
  chain: string;
  records(): Promise<Past[]>;
}

function refused(code: Denial['code'], message: string, remedy: string): Subject {
  return { type: 'refused', denial: { code, message, remedy } };
}

export function startTurn(run: string): Turn {
  return { id: run, agent: starterOf(chainOf(run)), hop: 0, attempt: 1 };
}

/** The run, if the gate has yet to decide its envelope. */
export function awaited({ work }: ChainState, run: string): OpenRun | OpenPermit | undefined {
  const open = work.get(run);
  return open?.type === 'run' || (open?.type === 'permit' && !open.answered) ? open : undefined;
}

async function ofVote(
  sources: CommandSources,
  by: string,
  command: EnvelopeOf<'approve' | 'reject'>,
): Promise<Subject> {
  const hold = sources.state.work.get(command.hold);
  const isApprover = by === OPERATOR || Object.hasOwn(sources.policy.approvers, by);
  if (hold?.type === 'hold' && isApprover && Object.hasOwn(hold.requests, by)) {
    return {
      type: 'hold',
      hold,
      outcome: command.kind === 'approve' ? await gatherOutcome(sources, hold.turn, hold.envelope) : undefined,
    };
  }
  const earlier = (await sources.records()).filter(
    (record) => record.by === by && (record.hold?.id === command.hold || record.changes.work?.[command.hold] === null),
  );
  if (earlier.some(({ kind }) => kind === command.kind)) return { type: 'repeat' };
  return hold?.type === 'hold'
    ? refused(
        'approval.unauthorized',
        `this hold does not wait for ${by}`,
        'Leave it to the approvers that it names, each of whom votes once.',
      )
    : refused(
        'approval.closed',
        'there is no such hold, or it has been decided or has expired',
        'List what is waiting with pending().',
      );
}

/** A denial can be decided again only while nothing has been built on it. */
function stillStands({ state: { head, slots }, now }: Sources, turn: Turn): boolean {
  if (!head || head.erased || now >= Math.min(head.dueAt, turn.branchDueAt ?? head.dueAt)) return false;
  return (turn.slot ? slots.get(slotId(turn.slot)) : head.ending)?.run === turn.id;
}

async function ofRedrive(sources: CommandSources, run: string): Promise<Subject> {
  const { state, reader, now } = sources;
  const open = awaited(state, run);
  const turn = open ? turnOf(open) : !state.head && numberOf(run) === 0 ? startTurn(run) : undefined;
  // What went to the failed DLQ may have been the chain's heartbeat.
  const beat: Effect = { type: 'timer', at: now + LONGEST_DELAY_MS, beat: true };
  if (turn) {
    const key = keys.outcome(turn.agent, run);
    const stored = await reader.objects.get(key);
    if (!stored) return { type: 'resend', effects: [{ type: 'deliver', run, resend: true }, beat] };
    const ref = refToStored(key, stored);
    if (open?.type === 'permit') return { type: 'performed', performed: await gatherPerformed(sources, open, ref) };
    return { type: 'outcome', outcome: await gatherOutcome(sources, turn, ref), again: false };
  }

  const records = await sources.records();
  const last = records.findLast((record) => record.turn?.id === run && record.decision !== 'note');
  if (!last?.turn)
    return refused(
      'integrity.unknown-run',
      'the chain has decided nothing about that run',
      'Take the id from "sealed-handoff dlq".',
    );
  const denied = last.effects.some(({ type }) => type === 'dead-letter');
  if (!denied) {
    const effects = records
      .filter((record) => record.turn?.id === run || record.input === last.input)
      .flatMap((record) => record.effects);
    return { type: 'resend', effects: [...effects.filter(({ type }) => type !== 'dead-letter'), beat] };
  }
  if (!last.envelope || !stillStands(sources, last.turn)) {
    return refused(
      'duplicate.moved-on',
      'its parent has moved on, or its time or content is gone',
      'Start a new chain for this work.',
    );
  }
  return { type: 'outcome', outcome: await gatherOutcome(sources, last.turn, last.envelope), again: true };
}

async function ofResolve({ state, records }: CommandSources, run: string): Promise<Subject> {
  const permit = state.work.get(run);
  if (permit?.type === 'permit' && permit.unknown) return { type: 'permit', permit };
  const settled = (await records()).findLast(
    (record) => record.turn?.id === run && record.action && record.decision !== 'note',
  );
  const message =
    settled && !permit ? `that write is already settled (${settled.reason.code})` : 'that run is not an unknown write';
  return refused('duplicate.settled', message, 'See the trace for what is open.');
}

/** Finds what a command is about, or why it is refused. */
export async function subjectOf(sources: CommandSources, by: string, command: Command): Promise<Subject> {
  if (command.kind === 'approve' || command.kind === 'reject') return ofVote(sources, by, command);
  if (by !== OPERATOR)
    return refused('scope.operator', `${by} is not the operator`, "Send it with the operator's grant.");
  if ('run' in command && chainOf(command.run) !== sources.chain) {
    return refused('integrity.unknown-run', 'that run is of another chain', 'Send through the SDK.');
  }
  const ending = sources.state.head?.ending;
  switch (command.kind) {
    case 'erase':
      return { type: 'chain' };
    case 'cancel':
      if (!ending) return { type: 'chain' };
      return ending.status === 'canceled'
        ? { type: 'repeat' }
        : refused('duplicate.ended', `the chain has already ended as ${ending.status}`, 'There is nothing to cancel.');
    case 'resolve':
      return ofResolve(sources, command.run);
    case 'redrive':
      return ofRedrive(sources, command.run);
    case 'feedback': {
      const turn = (await sources.records()).find((record) => record.turn?.id === command.run)?.turn;
      return turn
        ? { type: 'turn', turn }
        : refused('integrity.unknown-run', 'that run has made no decision', 'Take the id from the trace.');
    }
  }
}
