import { RelayError } from '../errors.js';

/** The version of every stored object and queue message. */
export const FORMAT = 1;

export function refuseNewer(version: unknown, what: string): void {
  if (typeof version === 'number' && Number.isInteger(version) && version > FORMAT) {
    throw new RelayError(
      'format.newer',
      `This ${what} has format ${version}, and this release reads format ${FORMAT}. Upgrade sealed-handoff here.`,
    );
  }
}
