import { createRequire } from 'node:module';
import { dirname } from 'node:path';

export interface Manifest {
  version: string;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
}

const require = createRequire(import.meta.url);
const MANIFEST = 'sealed-handoff/package.json';

export function ownManifest(): Manifest {
  return require(MANIFEST);
}

export function ownFolder(): string {
  return dirname(require.resolve(MANIFEST));
}
