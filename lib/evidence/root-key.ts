import { createPublicKey, type KeyObject } from 'node:crypto';
import { readTextFile } from '../data-file.js';
import { RelayError } from '../errors.js';
import { sha256 } from '../wire/digest.js';

/** Short enough to compare over another channel. */
export const fingerprintOf = (key: KeyObject): string => sha256(key.export({ type: 'spki', format: 'der' }));

export async function readRootKey(path: string): Promise<KeyObject> {
  const pem = await readTextFile(path, 'input.invalid');
  try {
    const key = createPublicKey(pem);
    if (key.asymmetricKeyDetails?.namedCurve === 'prime256v1') return key;
  } catch {
    // OpenSSL's reason would help nobody.
  }
  throw new RelayError(
    'input.invalid',
    `${path} is not a P-256 public key in PEM. Save what "sealed-handoff key" prints.`,
  );
}
