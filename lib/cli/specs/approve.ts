import type { CommandSpec } from '../command.js';

export const APPROVE: readonly CommandSpec[] = [];
