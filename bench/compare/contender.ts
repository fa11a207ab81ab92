import { z } from 'zod';

export const HANDLERS = 32;

export const handoffSchema = z.object({ chain: z.int(), hop: z.int(), text: z.string() });
export type Handoff = z.infer<typeof handoffSchema>;

/** Every sender adds this field, and whatever governs the handoff must drop it. */
export const INTERNAL = { churn: 'Likely to leave within the quarter' } as const;

/** Gives the next handoff, or nothing at the end of the chain. */
export type Work = (received: Handoff) => Promise<Handoff | undefined>;

export interface Contender {
  /** Resolves when the chain has ended. */
  carry(first: Handoff): Promise<void>;
  /** Waits for what is still owed for chains that have ended. */
  settle(): Promise<void>;
}
