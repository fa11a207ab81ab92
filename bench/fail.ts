/** A figure from a run with a fault in it would mean nothing. */
export function fail(error: unknown): never {
  console.error(error);
  process.exit(1);
}
