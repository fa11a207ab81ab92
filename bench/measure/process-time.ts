import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';

/** How long Node takes to run these arguments. A server is timed until its first output. */
export async function processMs(args: readonly string[], cwd: string, isServer = false): Promise<number> {
  const startedAt = performance.now();
  const child = spawn(process.execPath, args, { cwd, stdio: ['ignore', 'pipe', 'pipe'] });
  const closed = once(child, 'close');
  if (isServer) await Promise.race([child.stdout, child.stderr].map((stream) => once(stream, 'readable')));
  const readyMs = performance.now() - startedAt;
  if (isServer) child.kill('SIGINT');
  const [[code], , complaint] = await Promise.all([closed, text(child.stdout), text(child.stderr)]);
  // A command also exits with 1 for what it finds, such as a dead letter.
  if (code > 1 || /^error|Error/m.test(complaint))
    throw new Error(`${args.join(' ')} ended with ${code}: ${complaint}`);
  return isServer ? readyMs : performance.now() - startedAt;
}
