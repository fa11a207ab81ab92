import type { CommandSpec } from '../command.js';

export const CONTENT: readonly CommandSpec[] = [];
