import type { CommandSpec } from '../command.js';

export const OPERATE: readonly CommandSpec[] = [];
