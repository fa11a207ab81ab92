import { execFile } from 'node:child_process';

/** Runs a program to its end and gives its standard output. Unless it exits with 0, this throws with all that it printed. */
export function runProgram(cwd: string, [program, ...args]: string[], { env = {}, timeout = 90_000 } = {}) {
  // What `npm run` sets describes the checkout, and would steer an npm that runs elsewhere.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(package|lifecycle)_|npm_config_local_prefix$)/.test(name),
  );
  const options = { cwd, env: { ...Object.fromEntries(inherited), ...env }, timeout, maxBuffer: 64 * 1024 * 1024 };
  return new Promise<string>((resolve, reject) => {
    const child = execFile(program!, args, options, (error, stdout) => {
      if (!error) return resolve(stdout);
      reject(new Error(`${error.killed ? 'It did not end in time. ' : ''}${error.message}\n${stdout}`));
    });
    child.stdin?.end();
  });
}
