import type { CommandSpec } from '../command.js';

export const QUALITY: readonly CommandSpec[] = [];
