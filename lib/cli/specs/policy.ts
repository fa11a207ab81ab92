import type { CommandSpec } from '../command.js';

export const POLICY: readonly CommandSpec[] = [];
