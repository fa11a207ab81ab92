import type { Tip, Unsealed } from '../chain/log.js';
import { type ChainState, firstDue, fold, isClosed } from '../chain/state.js';
import { isDenial } from '../policy/denial.js';
import type { OpenDelegation } from '../wire/state.js';
import type { Arrival, Refusal } from './arrival.js';
import type { Draft } from './draft.js';
import type { Due } from './effects.js';
import type { Event } from './events.js';
import { gatherResumption } from './gather.js';
import { type ArrivalSources, interpret } from './interpret.js';
import type { Reader } from './reader.js';
import type { Services } from './services.js';
import { stageDecision } from './stage.js';
import type { Past } from './subject.js';

/** What is left to do for an arrival once its batch is committed. */
export interface Aftermath {
  due: Due[];
  refusal?: Refusal;
}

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

  private async decideOn(arrival: Arrival): Promise<Aftermath> {
    const earlier = this.records.length;
    await this.catchUp(arrival);
    const meaning = await interpret(this.sources(), arrival);
    if (meaning.type !== 'repeat' && meaning.type !== 'nothing' && meaning.type !== 'refusal') {
      await this.record(arrival, meaning);
      await this.catchUp(arrival);
      return { due: [] };
    }

    // A gate may have committed records for this input and died before their effects.
    const inputs = [arrival.id, meaning.type === 'repeat' ? meaning.input : arrival.id];
    const past = meaning.type === 'repeat' || arrival.redelivered ? await this.past(arrival.sequence, earlier) : [];
    const effects = [
      ...past.filter(({ input }) => inputs.includes(input)).flatMap((record) => record.effects),
      ...(meaning.type === 'nothing' ? meaning.effects : []),
    ];
    return {
      due: effects.map((effect) => ({ effect, again: true })),
      refusal: meaning.type === 'refusal' ? meaning : undefined,
    };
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
