import { type ChainState, turnOf } from '../chain/state.js';
import { type Denial, isDenial } from '../policy/denial.js';
import { isCommand } from '../wire/envelope.js';
import { numberOf, OPERATOR, starterOf } from '../wire/ids.js';
import type { Effect } from '../wire/record.js';
import type { Turn } from '../wire/state.js';
import type { Arrival, CheckArrival, CommandArrival, OutcomeArrival, Refusal } from './arrival.js';
import type { Event } from './events.js';
import { gatherOutcome, gatherPerformed } from './gather.js';
import { effectsOfTick } from './heartbeat.js';
import { Reader } from './reader.js';
import { awaited, type CommandSources, type Past, startTurn, subjectOf } from './subject.js';

/** What an arrival means for its chain: something to decide, a repeat of an earlier input, a stray, or nothing. */
export type Meaning = Event | Refusal | { type: 'repeat'; input: string } | { type: 'nothing'; effects: Effect[] };

export interface ArrivalSources extends CommandSources {
  records(from?: number): Promise<Past[]>;
}

const NOTHING: Meaning = { type: 'nothing', effects: [] };

function refusal({ sender, messageId, ref, type }: OutcomeArrival | CommandArrival, denial: Denial): Refusal {
  return { type: 'refusal', sender, messageId, ref, denial, answer: type === 'command' };
}

/** The turn that an envelope ends, if it is one that the chain is waiting for from this sender. */
export function expectedTurn(state: ChainState, arrival: Arrival): Turn | undefined {
  if (arrival.type !== 'outcome') return undefined;
  const { run, sender, chain } = arrival;
  if (!state.head) return numberOf(run) === 0 && starterOf(chain) === sender ? startTurn(run) : undefined;
  const open = awaited(state, run);
  return open?.agent === sender ? turnOf(open) : undefined;
}

function repeatIn(records: readonly Past[], arrival: OutcomeArrival | CommandArrival): Meaning | undefined {
  const { key, sha256 } = arrival.ref;
  const first = records.find(({ envelope, command }) => (arrival.type === 'command' ? command : envelope)?.key === key);
  if (!first) return undefined;
  if ((arrival.type === 'command' ? first.command : first.envelope)?.sha256 === sha256)
    return { type: 'repeat', input: first.input };
  return refusal(arrival, {
    code: 'duplicate.conflict',
    message: `${arrival.sender} sent a second, different envelope where one has been decided`,
    remedy: 'A run has one outcome. Use a new requestId for new work.',
  });
}

async function ofOutcome(sources: ArrivalSources, arrival: OutcomeArrival): Promise<Meaning> {
  const { run, ref, sender } = arrival;
  const turn = expectedTurn(sources.state, arrival);
  const open = sources.state.work.get(run);
  if (turn && open?.type === 'permit')
    return { type: 'performed', performed: await gatherPerformed(sources, open, ref) };
  if (turn) return { type: 'outcome', outcome: await gatherOutcome(sources, turn, ref) };

  const repeat =
    repeatIn(await sources.records(arrival.sequence), arrival) ?? repeatIn(await sources.records(), arrival);
  if (repeat) return repeat;
  const issued = (await sources.records())
    .map(({ changes }) => changes.work?.[run])
    .find((work) => work?.type === 'run' || work?.type === 'permit');
  if (issued?.agent === sender)
    return { type: 'late', turn: turnOf(issued), ref, action: issued.type === 'permit' ? issued.action : undefined };
  return refusal(arrival, {
    code: 'integrity.owner',
    message: `${sender} does not own the run that it answered`,
    remedy: 'Answer only runs from your own inbox.',
  });
}

async function ofCommand(sources: ArrivalSources, arrival: CommandArrival): Promise<Meaning> {
  const { sender, ref } = arrival;
  if (sender !== OPERATOR && !Object.hasOwn(sources.policy.approvers, sender)) {
    const denial: Denial = {
      code: 'approval.unauthorized',
      message: `${sender} is no approver or operator`,
      remedy: 'Agents cannot send commands.',
    };
    return { ...refusal(arrival, denial), answer: false };
  }
  const repeat = repeatIn(await sources.records(arrival.sequence), arrival);
  if (repeat) return repeat;
  const read = await sources.reader.envelope(ref);
  if (isDenial(read)) return refusal(arrival, read);
  const command = read.value;
  if (!isCommand(command))
    return refusal(arrival, {
      code: 'integrity.malformed',
      message: 'the envelope holds no command',
      remedy: 'Send through the SDK.',
    });

  const subject = await subjectOf(sources, sender, command);
  // Without a chain, the one thing to do is to decide a start that never got through.
  if (sources.state.head || subject.type === 'outcome')
    return { type: 'command', commanded: { by: sender, ref, command, subject } };
  return refusal(arrival, {
    code: 'integrity.unknown-run',
    message: 'there is no such chain',
    remedy: 'Check the id.',
  });
}

/** A worker's word ends nothing. The gate looks for itself, and takes a permit back only by winning its claim. */
async function ofCheck(
  { state, reader, policy }: ArrivalSources,
  { run, sender, suspect }: CheckArrival,
): Promise<Meaning> {
  const open = awaited(state, run);
  if (open?.agent !== sender || (open.type === 'permit' && open.unknown)) return NOTHING;
  if (suspect === 'interrupted') {
    const reason = { code: 'write.interrupted', message: `${sender} claimed the permit and then stopped` };
    return open.type === 'permit' ? { type: 'interrupted', permit: open, reason } : NOTHING;
  }
  const uncached = await new Reader(reader.objects, policy.limits.bytes).delivery(open.ref);
  if (!isDenial(uncached)) return NOTHING;
  return open.type === 'permit'
    ? { type: 'interrupted', permit: open, reason: uncached }
    : { type: 'outcome', outcome: { turn: turnOf(open), denial: uncached } };
}

export async function interpret(sources: ArrivalSources, arrival: Arrival): Promise<Meaning> {
  switch (arrival.type) {
    case 'outcome':
      return ofOutcome(sources, arrival);
    case 'command':
      return ofCommand(sources, arrival);
    case 'check':
      return ofCheck(sources, arrival);
    case 'tick':
      return { type: 'nothing', effects: effectsOfTick(sources.state, arrival.tick, sources.now) };
  }
}
