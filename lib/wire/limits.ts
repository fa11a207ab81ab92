/** Fixed limits of the wire format. A policy's own `limits` can only be lower. */
export const WIRE_LIMITS = {
  /** One envelope, uncompressed. */
  envelopeBytes: 32 * 1024 * 1024,
  /** One delivery, uncompressed. It adds inherited history, constraints and results to an envelope. */
  deliveryBytes: 64 * 1024 * 1024,
  /** All the deliveries that one envelope causes. */
  decisionBytes: 512 * 1024 * 1024,
  /** The record of one decision, which can never be erased. */
  recordBytes: 16 * 1024 * 1024,
  /** Values in one object: many tiny ones cost far more memory than their bytes suggest. */
  values: 2_000_000,
  depth: 100,
  steps: 10_000,
  constraints: 200,
  calls: 1_000,
  targets: 1_000,
  artifacts: 100,
  memoryWrites: 100,
  /** What one run is given of one segment. The newest entries come first, and the cut is listed as withheld. */
  recalledEntries: 500,
  recalledBytes: 8 * 1024 * 1024,
  ruleLength: 2_000,
} as const;
