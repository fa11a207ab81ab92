export { assertConsensus } from './assert-consensus.js';
export { ManualClock } from './manual-clock.js';
export { type SeenRecord, type TestRelay, type TestRelayOptions, testRelay } from './test-relay.js';
