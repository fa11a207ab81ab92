// Prepares what the benchmark needs, then runs it compiled: a TypeScript loader would slow the code under test.
import { spawnSync } from 'node:child_process';
import { existsSync, rmSync, statSync } from 'node:fs';

const TOOLS = '.tools/node';
const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

/** Standard output is kept for the results. */
function prepare(command: string): void {
  if (spawnSync(command, { shell: true, stdio: ['ignore', 2, 2] }).status !== 0) fail(`This failed: ${command}`);
}

/** fauxqs 2 imports `node:sqlite`, and fauxqs 1 ignores conditional writes. */
function recentNode(): string {
  if (major > 22 || (major === 22 && minor >= 13)) return process.execPath;
  const node = `${TOOLS}/bin/node`;
  if (existsSync(node)) return node;
  if (spawnSync('micromamba', ['--version']).error) {
    fail(
      `The benchmark's emulator needs Node 22.13 or later, and this is ${process.version}. ` +
        'Switch to a later Node, or install micromamba, with which the benchmark fetches one.',
    );
  }
  console.error(`The emulator needs a later Node than ${process.version}. Installing Node 24 in ${TOOLS}.`);
  prepare(`micromamba create --yes --quiet --prefix ./${TOOLS} --override-channels --channel conda-forge nodejs=24`);
  return node;
}

const changedAt = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

const node = recentNode();
if (changedAt('bench/node_modules/.package-lock.json') < changedAt('bench/package-lock.json')) {
  prepare('npm ci --prefix bench --ignore-scripts --no-audit --no-fund --loglevel error');
}
prepare('npm run --silent build');
rmSync('bench/dist', { recursive: true, force: true });
prepare('tsc -p bench');
process.exit(spawnSync(node, ['bench/dist/bench/main.js', ...process.argv.slice(2)], { stdio: 'inherit' }).status ?? 1);
