import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { readDataFile } from '../data-file.js';
import { messageOf, RelayError } from '../errors.js';
import { isPlainObject } from '../wire/value.js';
import { compile } from './compile.js';
import type { RelayDefinition } from './define.js';

const USUAL_NAMES = ['ts', 'mts', 'js', 'mjs', 'yaml', 'yml', 'json'].map((extension) => `relay.config.${extension}`);

function findConfig(): string {
  const [found, other] = USUAL_NAMES.filter((name) => existsSync(name));
  if (found && !other) return found;
  const problem = found
    ? `Both ${found} and ${other} are here. Remove one`
    : 'There is no relay.config.* here. Run "sealed-handoff init"';
  throw new RelayError('config.unreadable', `${problem}, or name the file with --config.`);
}

async function importConfig(path: string): Promise<unknown> {
  const { createJiti } = await import('jiti');
  try {
    return await createJiti(import.meta.url).import(resolve(path), { default: true });
  } catch (error) {
    // The config may have loaded a copy of this package of its own, whose errors are no instance of ours.
    if (error instanceof Error && error.name === 'RelayError') throw error;
    throw new RelayError('config.unreadable', `${path} cannot be loaded: ${messageOf(error).split('\n')[0]}`, {
      cause: error,
    });
  }
}

/** Loads a config from TypeScript, JavaScript, YAML or JSON: by default, `relay.config.*` in the current folder. */
export async function loadConfig(path: string = findConfig()): Promise<RelayDefinition> {
  const loaded = /\.[cm]?[jt]s$/i.test(path) ? await importConfig(path) : await readDataFile(path, 'config.unreadable');
  const policy =
    isPlainObject(loaded) && isPlainObject(loaded.policy) && loaded.policy.digest ? loaded.policy : compile(loaded);
  return { policy } as RelayDefinition;
}
