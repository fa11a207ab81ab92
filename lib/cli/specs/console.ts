import type { CommandSpec } from '../command.js';

export const CONSOLE: readonly CommandSpec[] = [];
