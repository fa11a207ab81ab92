import type { Objects } from './ports.js';

/** Every page of a listing, for a prefix that is known to be small enough to hold. */
export async function listAll(objects: Objects, prefix: string, after?: string): Promise<string[]> {
  const listed: string[] = [];
  for await (const key of objects.list(prefix, after)) listed.push(key);
  return listed;
}
