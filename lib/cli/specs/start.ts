import type { CommandSpec } from '../command.js';

export const START: readonly CommandSpec[] = [
  {
    usage: 'demo',
    summary: 'Run the bank example in memory, with no config, account or network',
    standalone: true,
    load: () => import('../commands/demo.js'),
  },
  {
    usage: 'init [folder]',
    summary: 'Write a config, two agents and a CDK app',
    details: 'No file of yours is changed. Where you have a package.json, it says what to install.',
    standalone: true,
    load: () => import('../commands/init.js'),
  },
  {
    usage: 'check',
    summary: 'Validate the config and summarise it',
    details: 'With --json, the answer is the compiled policy.',
    load: () => import('../commands/check.js'),
  },
  {
    usage: 'trace <chain>',
    summary: 'Show what happened in a chain, and why',
    details: 'The id of a run or a hold also names its chain. "triage.2" is the run <chain>.2, which triage owns.',
    options: [{ flags: '--all', description: 'give every record and call a row, however alike' }],
    load: () => import('../commands/trace.js'),
  },
];
