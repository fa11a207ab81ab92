import type { CommandSpec } from '../command.js';

export const AGENTS: readonly CommandSpec[] = [];
