import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { connect, defineRelay } from 'sealed-handoff';
import { onTestFinished } from 'vitest';
import { scratchFolder } from '../support/scratch-folder.js';

export const inRepo = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const BIN = inRepo('bin/sealed-handoff.ts');
const TSX = ['--import', new URL('../../node_modules/tsx/dist/loader.mjs', import.meta.url).href];
const environment = (more: object = {}) =>
  ({ ...process.env, TSX_TSCONFIG_PATH: inRepo('tsconfig.json'), ...more }) as any;

export const hasPython = spawnSync('python3', ['--version']).status === 0;
export const NEEDS_PYTHON = 'left out, because python3 is not installed';

/** Runs TypeScript in a process of its own, which ends with the test. */
export function launch(cwd: string, args: string[], env?: object) {
  const child = spawn(process.execPath, [...TSX, ...args], { cwd, env: environment(env) });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) child[name].on('data', (chunk) => (output[name] += chunk));
  const ended = once(child, 'close').then(([code]) => ({ code, ...output }));
  onTestFinished(async () => {
    child.kill('SIGTERM');
    await ended;
  });
  async function says(text: string) {
    const early = ended.then(() => 'ended');
    while (!output.stderr.includes(text))
      if ((await Promise.race([once(child.stderr, 'data'), early])) === 'ended') throw new Error(output.stderr);
  }
  return { child, output, ended, says };
}

/** A folder with a config and a store file, and this process's connection to them. */
export async function sharedStore(config: any, files: Record<string, string> = {}) {
  const folder = scratchFolder({ 'relay.config.json': JSON.stringify(config), ...files });
  const relay: any = await connect(defineRelay(config), {
    local: join(folder, '.sealed-handoff', `${config.name}.db`),
  });
  onTestFinished(() => relay.close({ grace: 0 }));
  return { folder, relay };
}

/** The official client, connected to `sealed-handoff mcp`. */
export async function mcpClient(cwd: string, agent: string, options?: object) {
  const client = new Client({ name: 'test', version: '0' }, options);
  const args = [...TSX, BIN, 'mcp', agent];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd, env: environment() }));
  onTestFinished(() => client.close());
  const call = (name: string, input = {}, _meta?: any): Promise<any> =>
    client.callTool({ name, arguments: input, _meta });
  const next = async () => (await call('relay_next_run', { waitSeconds: 50 })).structuredContent;
  return { client, call, next };
}
