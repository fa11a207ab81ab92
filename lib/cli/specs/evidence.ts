import type { CommandSpec } from '../command.js';

export const EVIDENCE: readonly CommandSpec[] = [];
