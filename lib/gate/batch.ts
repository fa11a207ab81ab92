import { sequenceOf, type Tip, type Unsealed } from '../chain/log.js';
import { type ChainState, firstDue, fold, isClosed } from '../chain/state.js';
import { isDenial } from '../policy/denial.js';
import { keys } from '../wire/keys.js';
import type { Effect } from '../wire/record.js';
import type { OpenDelegation } from '../wire/state.js';
import type { Arrival, CommandArrival, Refusal } from './arrival.js';
import type { Draft } from './draft.js';
import type { Due } from './effects.js';
import type { Event } from './events.js';
import { gatherResumption } from './gather.js';
import { type ArrivalSources, interpret, isEvent, type Meaning } from './interpret.js';
import type { Reader } from './reader.js';
import type { Services } from './services.js';
import { stageDecision } from './stage.js';
import type { Past } from './subject.js';

/** What is left to do for an arrival once its batch is committed. */
export interface Aftermath {
  due: Due[];
  refusal?: Refusal;
}

const isRedecision = ({ kind, decision }: Past): boolean => kind === 'redrive' && decision !== 'note';

/** One try at deciding a chain's arrivals on top of `tip`. Its records are committed together or not at all. */
export class Batch {
  state: ChainState;
  records: Unsealed[] = [];
  private remembered: Draft['remembered'] = [];

  constructor(
    private readonly services: Services,
    private readonly reader: Reader,
    private readonly tip: Tip,
    readonly now: number,
    private readonly written: string[],
  ) {
    this.state = tip.state;
  }

  /** After a fault the batch is as it was, so that one arrival's trouble is no other's. */
  async take(arrival: Arrival): Promise<Aftermath> {
    const { state, records, remembered } = this;
    try {
      const aftermath = await this.decideOn(arrival);
      const fresh = this.records.slice(records.length).flatMap(({ effects }) => effects);
      return { ...aftermath, due: [...fresh.map((effect) => ({ effect, again: false })), ...aftermath.due] };
    } catch (error) {
      Object.assign(this, { state, records, remembered });
      throw error;
    }
  }

  private async decideOn(received: Arrival): Promise<Aftermath> {
    const arrival = received.type === 'command' ? await this.withFirstSight(received) : received;
    const earlier = this.records.length;
    await this.catchUp(arrival);
    let meaning = await interpret(this.sources(), arrival);
    if (arrival.type === 'command' && meaning.type === 'outcome') {
      // The command has overtaken its chain's start, which is decided first.
      await this.record(arrival, meaning);
      meaning = await interpret(this.sources(), arrival);
    }
    if (isEvent(meaning)) {
      await this.record(arrival, meaning);
      await this.catchUp(arrival);
    }
    const redone = await this.effectsToRedo(arrival, meaning, earlier);
    const effects: Due['effect'][] = [...redone, ...(meaning.type === 'nothing' ? meaning.effects : [])];
    // A gate that had yet to hear of the erasure may have staged deliveries, and then failed or died.
    if (this.tip.state.head?.erased) effects.push({ type: 'purge' });
    return {
      due: effects.map((effect) => ({ effect, again: true })),
      refusal: meaning.type === 'refusal' ? meaning : undefined,
    };
  }

  /** A command's sender cannot read the log, and has no hint to give. This one keeps the search for a repeat short. */
  private async withFirstSight(command: CommandArrival): Promise<CommandArrival> {
    const next = sequenceOf(this.tip) + 1;
    const sight = await this.reader.objects.create(keys.firstSight(command.ref.key), Buffer.from(String(next)));
    return { ...command, sequence: sight.created ? next : Number(sight.existing.body) };
  }

  /** A gate may have committed records for this input, and died before their effects. */
  private async effectsToRedo(arrival: Arrival, meaning: Meaning, uncommitted: number): Promise<Effect[]> {
    const repeat = meaning.type === 'repeat' ? meaning : undefined;
    if (!repeat && !arrival.redelivered) return [];
    const past = await this.past(repeat?.from ?? arrival.sequence, uncommitted);
    const isOverruled = ({ turn, index }: Past): boolean =>
      past.some((later) => later.index > index && later.turn?.id === turn?.id && isRedecision(later));
    return past
      .filter(({ input }) => input === arrival.id || input === repeat?.input)
      .flatMap((record) => record.effects.filter(({ type }) => type !== 'dead-letter' || !isOverruled(record)));
  }

  /** Ends what has run out of time, and resumes whoever has all their results. */
  private async catchUp(arrival: Arrival): Promise<void> {
    // A performer's report settles its write however late it comes.
    const reporting =
      arrival.type === 'outcome' && this.state.work.get(arrival.run)?.type === 'permit' ? arrival.run : undefined;
    for (;;) {
      const due = firstDue(this.state, this.now, reporting);
      const delegation = [...this.state.work.values()].find(
        (work): work is OpenDelegation => work.type === 'delegation' && work.pending === 0,
      );
      if (due) await this.record(arrival, { type: 'due', ...due });
      else if (delegation)
        await this.record(arrival, {
          type: 'resume',
          delegation,
          resumption: await gatherResumption(this.sources(), delegation),
        });
      else return;
    }
  }

  private async record(arrival: Arrival, event: Event): Promise<void> {
    const { services, reader, tip, state, now, written } = this;
    const { policy, blind } = services;
    const situation = { policy, blind, state, now, chain: tip.chain, index: tip.count + this.records.length };
    const { record, remembered } = await stageDecision({ services, texts: reader.texts, written }, situation, event);
    const read =
      'ref' in arrival && record.by === arrival.sender && event.type !== 'late'
        ? await reader.envelope(arrival.ref)
        : undefined;
    const aws = { messageId: arrival.messageId, readRequestId: read && !isDenial(read) ? read.requestId : undefined };
    this.state = fold(state, record.changes);
    this.records = [...this.records, { ...record, input: arrival.id, aws, closed: isClosed(this.state) || undefined }];
    this.remembered = [...this.remembered, ...remembered];
  }

  private async past(from: number, uncommitted: number): Promise<Past[]> {
    return [...(await this.services.log.records(this.tip, from)), ...this.records.slice(0, uncommitted)];
  }

  private sources(): ArrivalSources {
    const { services, reader, state, now, remembered } = this;
    const records = (from = 0): Promise<Past[]> => this.past(from, this.records.length);
    return {
      policy: services.policy,
      blind: services.blind,
      chain: this.tip.chain,
      reader,
      state,
      now,
      remembered,
      records,
    };
  }
}
