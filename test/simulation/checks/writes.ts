import type { ChainRecord } from '../../../lib/wire/record.js';
import type { Desk, Ticket } from '../desk/desk.js';
import { APPROVAL_FROM_CENTS } from '../desk/policy.js';
import { stateOf } from './chains.js';

/** The bank's books against the log. */
export function checkWrites(desk: Desk, { chain, caseId }: Ticket, records: ChainRecord[]): void {
  const { world, bank, votes } = desk;
  const issued = new Set(records.flatMap(({ passages }) => passages.map(({ run }) => run)));
  const approves = (approver: string) => [...votes].some((vote) => vote.startsWith(`${approver} approve ${chain}`));
  for (const entry of bank.entries.filter((booked) => booked.chain === chain)) {
    const { id, action, target, params, approvedBy } = entry;
    const onTarget = bank.entries.filter((other) => other.target === target);
    const twins = onTarget.filter((other) => other.chain === chain && other.action === action);
    world.demand(twins.length === 1, 'written twice', `${action} of ${id}`);
    world.demand(issued.has(id), 'written without a record', id);
    world.demand(approvedBy.every(approves), 'written without approval', `${id} names someone who did not approve`);
    if (approvedBy.length > 0) continue;
    world.demand((params.cents as number) < APPROVAL_FROM_CENTS, 'written without approval', id);
    const isRival = (other: typeof entry) =>
      other.chain !== chain && desk.ticketOf(other.chain).caseId === caseId && other.approvedBy.length === 0;
    world.demand(!caseId || !onTarget.some(isRival), 'written twice', `${id} repeats its case, and nobody was asked`);
  }
  for (const { run, ending } of stateOf(records).writes.values()) {
    const happened = desk.entriesOf(run).length > 0;
    if (ending)
      world.demand(
        happened === (ending.status === 'done'),
        'misreported write',
        `${run} is ${ending.status} (${ending.code})`,
      );
  }
}
