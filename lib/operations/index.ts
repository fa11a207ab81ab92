export {
  CHAIN_STATUSES,
  type ChainPage,
  type ChainQuery,
  type ChainStatus,
  type ChainSummary,
  listChains,
  walkChains,
} from './chains.js';
export { type DeadLetters, type LetterQuery, readDeadLetters } from './dead-letters.js';
export { type Discarded, discardLetters } from './discard.js';
export { type Check, diagnose } from './doctor.js';
export { type ExplainedDecision, type Explanation, explain } from './explain.js';
export { DLQS, type Dlq, type Letter } from './letter.js';
export { isDealtWith, type Redriven, redrive } from './redrive.js';
export { type QueueStatus, readStatus, type Status, type WaitingWork } from './status.js';
export type { Wait } from './waits.js';
