import type { CommandSpec } from '../command.js';

export const QUALITY: readonly CommandSpec[] = [
  {
    usage: 'quality',
    summary: 'Report calibration and drift for each agent, model and route, and compare history modes',
    details:
      'Drift compares two periods: the older and the newer half of the chains, or those on each side of --split.\n' +
      'Exits with 1 if it finds drift.',
    options: [
      { flags: '--since <time>', description: 'started at or after: "30d" ago, 2027-01-31, or 2027-01-31T09:00Z' },
      { flags: '--split <time>', description: 'where the later period begins, such as a change of model' },
      { flags: '--until <time>', description: 'started before' },
      { flags: '--limit <count>', description: 'the most chains in each period, newest first', default: '1000' },
      { flags: '--by <group>', description: 'show only these groups', choices: ['agent', 'model', 'route'] },
    ],
    load: () => import('../commands/quality.js'),
  },
  {
    usage: 'feedback <run>',
    summary: "Say whether a run's decision turned out right, for the quality report",
    details: "It goes on the record, and overrides approvers' votes and earlier feedback.",
    options: [
      { flags: '--verdict <verdict>', description: 'how it turned out', choices: ['right', 'wrong'], required: true },
    ],
    load: () => import('../commands/feedback.js'),
  },
];
