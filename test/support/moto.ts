import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';

const HOST = '127.0.0.1';
const START_TIMEOUT_MS = 120_000;

export interface Moto {
  endpoint: string;
  port: number;
  stop(): Promise<void>;
}

/** Below the ephemeral range, where no outgoing connection can take the port before moto does. */
async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(20_000, 32_768);
    const probe = createServer().listen(port, HOST);
    try {
      await once(probe, 'listening');
      await once(probe.close(), 'close');
      return port;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    }
  }
}

export async function startMoto(): Promise<Moto> {
  const port = await freePort();
  const endpoint = `http://${HOST}:${port}`;
  const command = process.env.MOTO_SERVER || 'moto_server';
  const child = spawn(command, ['-H', HOST, '-p', String(port)], {
    stdio: ['ignore', 'ignore', 'pipe'],
    env: { ...process.env, MOTO_PORT: String(port) },
  });
  const kill = (): boolean => child.kill('SIGKILL');
  const closed = new Promise((resolve) => child.once('close', resolve));
  process.once('exit', kill);

  async function stop(): Promise<void> {
    process.off('exit', kill);
    kill();
    await closed;
  }

  let log = '';
  let timer: NodeJS.Timeout | undefined;
  try {
    await new Promise<void>((resolve, reject) => {
      timer = setTimeout(() => reject(new Error('it did not listen in time')), START_TIMEOUT_MS);
      child.once('error', reject).once('close', () => reject(new Error('it exited')));
      // The listener stays, because moto logs every request and would block on a full pipe.
      child.stderr.on('data', (chunk) => {
        log = (log + chunk).slice(-4000);
        if (log.includes(`Running on ${endpoint}`)) resolve();
      });
    });
  } catch (cause) {
    await stop();
    throw new Error(`${command} did not start. Install moto, or set MOTO_SERVER to its path.\n${log}`, { cause });
  } finally {
    clearTimeout(timer);
  }
  return { endpoint, port, stop };
}
