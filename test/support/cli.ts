import { Readable, Writable } from 'node:stream';
import { main } from '../../lib/cli/main.js';

/** Runs the command line in this process. */
export async function cli(args: string[], input = '') {
  const output = { stdout: '', stderr: '' };
  const collect = (name: keyof typeof output) =>
    new Writable({
      write(chunk, _encoding, done) {
        output[name] += chunk;
        done();
      },
    });
  const code = await main(args, {
    stdin: Readable.from([Buffer.from(input)]),
    stdout: collect('stdout'),
    stderr: collect('stderr'),
  });
  return { code, ...output, json: () => JSON.parse(output.stdout) };
}
