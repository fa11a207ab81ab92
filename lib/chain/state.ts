import { numberOf } from '../wire/ids.js';
import type { Ending, Head, Patch, Review, Slot, Turn, Work, Write } from '../wire/state.js';

/** What a chain's records add up to. */
export interface ChainState {
  readonly head?: Head;
  readonly work: ReadonlyMap<string, Work>;
  readonly slots: ReadonlyMap<string, Ending>;
  readonly writes: ReadonlyMap<string, Write>;
  readonly reviews: ReadonlyMap<string, Review[]>;
}

export const NO_STATE: ChainState = { work: new Map(), slots: new Map(), writes: new Map(), reviews: new Map() };

export type Rows<Row> = Record<string, Row | null>;

export function patched<Row>(table: ReadonlyMap<string, Row>, rows: Rows<Row> | undefined): ReadonlyMap<string, Row> {
  if (!rows) return table;
  const next = new Map(table);
  for (const [id, row] of Object.entries(rows)) {
    if (row === null) next.delete(id);
    else next.set(id, row);
  }
  return next;
}

export function fold(state: ChainState, patch: Patch): ChainState {
  return {
    head: patch.head ?? state.head,
    work: patched(state.work, patch.work),
    slots: patched(state.slots, patch.slots),
    writes: patched(state.writes, patch.writes),
    reviews: patched(state.reviews, patch.reviews),
  };
}

export function slotId({ delegation, index }: Slot): string {
  return `${delegation}/${index}`;
}

export function isClosed({ head, work }: ChainState): boolean {
  return head?.ending !== undefined && work.size === 0;
}

/** The run that a piece of work is, or waits on behalf of. Its agent is the work's one owner. */
export function turnOf(work: Work): Turn {
  if (work.type === 'hold' || work.type === 'delegation') return work.turn;
  const { id, agent, attempt, ref } = work;
  if (work.type === 'permit') return { id, agent, hop: 0, attempt, ref };
  return { id, agent, hop: work.hop, attempt, slot: work.slot, branchDueAt: work.branchDueAt, ref };
}

/** The outermost thing that has run out of time: the chain itself (no `work`), or the oldest of its work. */
export function firstDue({ head, work }: ChainState, now: number, except?: string): { work?: Work } | undefined {
  if (head && !head.ending && head.dueAt <= now) return {};
  let first: Work | undefined;
  for (const candidate of work.values()) {
    if (candidate.dueAt === undefined || candidate.dueAt > now || candidate.id === except) continue;
    if (!first || numberOf(candidate.id) < numberOf(first.id)) first = candidate;
  }
  return first && { work: first };
}
