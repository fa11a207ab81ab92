import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, it, onTestFinished } from 'vitest';
import { deskConfig } from '../operations/desk.js';
import { cli } from '../support/cli.js';
import { scratchFolder } from '../support/scratch-folder.js';

function command(...args: string[]) {
  const config = join(scratchFolder({ 'relay.json': JSON.stringify(deskConfig()) }), 'relay.json');
  return ['console', '--config', config, '--local', ':memory:', ...args];
}

it('prints a loopback link, serves the page there, and ends cleanly on Ctrl-C', async () => {
  const child = spawn(process.execPath, ['--import', 'tsx', 'bin/sealed-handoff.ts', ...command()]);
  onTestFinished(() => void child.kill());
  let link = '';
  for await (link of createInterface(child.stdout)) if (link.includes('http')) break;
  expect(link.trim()).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/#token=[\w-]{43}$/);
  expect(await (await fetch(link.trim())).text()).toContain('<title>sealed-handoff</title>');
  child.kill('SIGINT');
  expect(await once(child, 'exit')).toEqual([0, null]);
});

it('refuses a port that is taken or is none, and an approver who is not in the policy', async () => {
  const taken = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void taken.close());
  await once(taken, 'listening');
  for (const [args, message] of [
    [['--port', `${(taken.address() as any).port}`], 'EADDRINUSE'],
    [['--port', '70000'], 'not a port'],
    [['--as', 'nobody'], 'is no approver'],
  ] as const) {
    expect(await cli(command(...args))).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  }
});
