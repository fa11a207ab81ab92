import type { output, ZodType } from 'zod';

/** A context as its recipient gets it. */
export type Received<Contract, _Sees, _Mode> = Contract extends ZodType ? output<Contract> : Record<string, unknown>;
