import { existsSync, readFileSync, statSync } from 'node:fs';
import { expect, it } from 'vitest';
import { caseOnDisk } from '../evidence/story.js';

it('writes content only on request, to a file that only its owner reads', async () => {
  const { command, chain, path } = await caseOnDisk();
  expect((await command('export', chain, '--out', path('bare.json'))).stdout).toContain('It holds no content.');
  expect(JSON.parse(readFileSync(path('bare.json'), 'utf8')).content).toBeUndefined();
  expect((await command('export', chain, '--out', path('full.json'), '--content')).stdout).toContain('personal data');
  expect(statSync(path('full.json')).mode & 0o777).toBe(0o600);
});

it('replaces no file, and writes none for a chain that does not exist', async () => {
  const { command, chain, path, key } = await caseOnDisk();
  expect(await command('export', chain, '--out', key)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('already exists'),
  });
  expect(readFileSync(key, 'utf8')).toContain('PUBLIC KEY');
  expect((await command('export', `intake-${'0'.repeat(24)}`, '--out', path('none.json'))).code).toBe(1);
  expect(existsSync(path('none.json'))).toBe(false);
});
