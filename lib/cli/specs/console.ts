import type { CommandSpec } from '../command.js';

export const CONSOLE: readonly CommandSpec[] = [
  {
    usage: 'console',
    summary: 'Serve a web page on loopback: chains, approvals, dead letters and quality',
    details:
      'It acts with your credentials, and the link that it prints is its password. Stop it with Ctrl-C.\n' +
      "On AWS it votes as the operator, or with --as and that approver's role it shows only their approvals.",
    options: [
      { flags: '--port <port>', description: 'by default, a free one' },
      { flags: '--as <approver>', description: 'who you are' },
    ],
    load: () => import('../commands/console.js'),
  },
];
