import type { CommandSpec } from '../command.js';

export const START: readonly CommandSpec[] = [];
