import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { caseOnDisk } from '../evidence/story.js';

it('prints the public key alone, and in JSON the fingerprint that verify shows', async () => {
  const { key, test, command, chain } = await caseOnDisk();
  expect(readFileSync(key, 'utf8')).toBe(await test.relay.publicKey());
  const { fingerprint } = (await command('key', '--json')).json();
  expect((await command('verify', chain, '--key', key)).stdout).toContain(`Key: ${fingerprint} (pinned)`);
});
