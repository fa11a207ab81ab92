export type { Tool } from '../agent/tools.js';
