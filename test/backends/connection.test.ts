import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { bucketOf, physicalQueueSuffix, readConnection } from '../../lib/backends/connection.js';
import { inboxOf, outboxOf } from '../../lib/wire/keys.js';
import { connection } from './fixtures.js';

const folder = mkdtempSync(join(tmpdir(), 'sealed-handoff-'));
afterAll(() => rmSync(folder, { recursive: true }));

const json = (changes = {}): string => JSON.stringify({ ...connection, ...changes });

function file(text: string): string {
  const path = join(folder, 'outputs.json');
  writeFileSync(path, text);
  return path;
}

const outputs = (stacks: object): string => file(JSON.stringify(stacks));

describe('physical names', () => {
  it('are readable', () => {
    expect((['inbox/triage', 'denied', 'timers'] as const).map(physicalQueueSuffix)).toEqual([
      'inbox-triage.fifo',
      'denied.fifo',
      'timers',
    ]);
  });

  it('fit SQS and stay distinct, even for a name that copies a shortened one', () => {
    const long = Array.from({ length: 64 }, (_, n) => 'a'.repeat(n + 1));
    const copy = physicalQueueSuffix(inboxOf('a'.repeat(64))).slice('inbox_'.length, -'.fifo'.length);
    const suffixes = [...long, copy].flatMap((name) => [inboxOf(name), outboxOf(name)]).map(physicalQueueSuffix);
    expect(new Set(suffixes).size).toBe(130);
    for (const suffix of suffixes) expect(suffix).toMatch(/^[\w-]{1,45}\.fifo$/);
  });

  it('keep evidence apart from content', () => {
    expect(['chains/c/1', 'claims/a/c/1'].map((key) => bucketOf(connection, key))).toEqual(['evidence', 'content']);
  });
});

describe('readConnection', () => {
  it('reads JSON', () => {
    expect(readConnection(` ${json()}\n`, 'bank')).toEqual(connection);
  });

  it("finds the relay among any stack's outputs, in a file with a byte-order mark and CRLF", () => {
    const stacks = {
      A: { Url: 'https://x', N: '1', Other: json({ relay: 'audit' }) },
      B: { C: json() },
      C: { C: json() },
    };
    const text = `\uFEFF${JSON.stringify(stacks, null, 2).replaceAll('\n', '\r\n')}`;
    expect(readConnection(file(text), 'bank')).toEqual(connection);
  });

  it.each([
    ['is not valid JSON', () => '{"relay":'],
    ['lacks region', () => json({ region: undefined })],
    ['is for the relay "audit"', () => json({ relay: 'audit' })],
    ['cannot be read', () => join(folder, 'absent.json')],
    ['which is not valid JSON', () => file('Outputs:')],
    ["no relay's connection", () => outputs({ A: { Url: 'https://x' }, B: null })],
    ['2 deployments', () => outputs({ A: { C: json() }, B: { C: json({ region: 'eu-west-1' }) } })],
  ])('refuses a setting with "%s"', (problem, setting) => {
    expect(() => readConnection(setting(), 'bank')).toThrow(
      expect.objectContaining({ code: 'connection.invalid', message: expect.stringContaining(problem) }),
    );
  });
});
