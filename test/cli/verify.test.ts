import { generateKeyPairSync } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { logFile } from '../cloudtrail/logs.js';
import { localTrail } from '../cloudtrail/trail.js';
import { caseOnDisk, closedCase, heldCase } from '../evidence/story.js';
import { cli } from '../support/cli.js';

async function bundled(story: Awaited<ReturnType<typeof caseOnDisk>>, ...options: string[]) {
  const file = story.path('bundle.json');
  await story.command('export', story.chain, '--out', file, ...options);
  const change = (edit: (bundle: any) => void) => {
    const bundle = JSON.parse(readFileSync(file, 'utf8'));
    edit(bundle);
    writeFileSync(file, JSON.stringify(bundle));
  };
  return { ...story, file, change, verify: (...args: string[]) => cli(['verify', file, '--key', story.key, ...args]) };
}

const saying = (code: number, text: string) => ({
  code,
  [code === 2 ? 'stderr' : 'stdout']: expect.stringContaining(text),
});

describe('verify', () => {
  it('checks a bundle with no config or store, also as an editor saves it', async () => {
    const { verify, file, key } = await bundled(await caseOnDisk(), '--content');
    for (const path of [file, key]) writeFileSync(path, `\uFEFF${readFileSync(path, 'utf8').replaceAll('\n', '\r\n')}`);
    expect(await verify()).toMatchObject(saying(0, 'Records 0 to 7 are sound. The chain was closed (done)'));
    expect((await verify('--json')).json()).toMatchObject({ ok: true, pinned: true, content: { gone: 0 } });
  });

  it('names the first bad record', async () => {
    const { verify, change } = await bundled(await caseOnDisk());
    change(({ log }) => log.splice(2, 1));
    expect(await verify()).toMatchObject(saying(1, 'Record 2 is missing or out of order'));
  });

  it('trusts only the pinned key for a bundle, and says when a chain has none', async () => {
    const { verify, file, key, command, chain } = await bundled(await caseOnDisk());
    expect(await cli(['verify', file])).toMatchObject(saying(2, 'Add --key'));
    expect(await command('verify', chain)).toMatchObject(saying(0, 'not pinned'));
    writeFileSync(
      key,
      generateKeyPairSync('ec', { namedCurve: 'P-256' }).publicKey.export({ type: 'spki', format: 'pem' }),
    );
    expect(await verify()).toMatchObject(saying(1, 'Record 0 is not as the relay signed it'));
    expect((await command('verify', chain, '--key', key)).code).toBe(1);
  });

  it('accepts a chain that is not closed only when told to', async () => {
    const { command, chain } = await caseOnDisk(heldCase);
    expect(await command('verify', chain)).toMatchObject(saying(1, 'still running, or its log has been cut short'));
    expect((await command('verify', chain, '--allow-open')).code).toBe(0);
  });

  it('says that content is gone, which is no failure', async () => {
    const { command, chain, objects } = await caseOnDisk();
    await objects.purge('envelopes/triage/');
    expect(await command('verify', chain)).toMatchObject(saying(0, '1 gone (expired or removed'));
  });

  it('refuses what is no bundle, no key or a newer format', async () => {
    const { verify, file, key, change, path } = await bundled(await caseOnDisk());
    expect(await cli(['verify', key, '--key', key])).toMatchObject(saying(2, 'is not whole JSON'));
    expect(await cli(['verify', 'package.json', '--key', key])).toMatchObject(saying(2, 'is not a bundle'));
    expect(await cli(['verify', path('none'), '--key', key])).toMatchObject(saying(2, 'cannot be read'));
    expect(await cli(['verify', file, '--key', file])).toMatchObject(saying(2, 'is not a P-256 public key'));
    expect(await verify('--cloudtrail', path(''))).toMatchObject(saying(2, 'no correlator'));
    change((bundle) => bundle.v++);
    expect((await verify('--json')).json().error.code).toBe('format.newer');
  });
});

describe('verify --cloudtrail', () => {
  async function withLogs() {
    const trail = localTrail();
    const story = await caseOnDisk(closedCase, { wrap: trail.wrap });
    await trail.deliver(story, trail.records);
    const logs = story.path('logs');
    mkdirSync(`${logs}/2027/01/02`, { recursive: true });
    const save = (name: string, bytes: Buffer | string) => writeFileSync(`${logs}/2027/01/02/${name}`, bytes);
    return { ...trail, ...(await bundled(story)), logs, save };
  }

  it('comes to what the correlator did, from files as they are downloaded', async () => {
    const { records, save, verify, logs, test, chain, command } = await withLogs();
    expect(await verify('--cloudtrail', logs)).toMatchObject(saying(2, 'holds no *.json.gz file'));
    save('a.json.gz', logFile(records.slice(0, 20)));
    save('b.json.gz', JSON.stringify({ Records: records.slice(15, 40) }));
    save('c.json', JSON.stringify({ Records: records.slice(40) }, null, 1));
    save('._a.json.gz', 'Mac OS X');
    save('digest.json', JSON.stringify({ logFiles: [{ s3Bucket: 'trail' }] }));
    const states = (await test.relay.trace(chain)).records.map(({ cloudtrail }: any) => cloudtrail);
    const cloudtrail = { source: 'logs', records: states, findings: [] };
    expect((await verify('--cloudtrail', logs, '--json')).json()).toMatchObject({ ok: true, cloudtrail });
    expect(await command('verify', chain, '--cloudtrail', logs)).toMatchObject(saying(0, '8 confirmed'));
  });

  it("takes the logs' word over the bundle's", async () => {
    const { records, save, verify, logs, logKey, s3, chain } = await withLogs();
    vi.setSystemTime(Date.now() + 2 * 3_600_000);
    onTestFinished(() => void vi.useRealTimers());
    save('a.json.gz', logFile(records.filter(({ requestParameters }) => requestParameters.key !== logKey(1))));
    expect(await verify('--cloudtrail', logs)).toMatchObject(saying(1, 'Missing: record 1 (no event for: record)'));
    save('a.json.gz', logFile([...records, s3('admin', 'GetObject', `envelopes/intake/${chain}/0`)]));
    expect(await verify('--cloudtrail', logs)).toMatchObject(saying(1, 'Finding: wrong-reader'));
  });

  it('exposes a bundle that was cut short and tidied', async () => {
    const { records, save, verify, logs, change } = await withLogs();
    save('a.json.gz', logFile(records));
    change((bundle) => Object.assign(bundle, { log: bundle.log.slice(0, 2), length: 2, cloudtrail: undefined }));
    expect((await verify('--allow-open')).code).toBe(0);
    expect(await verify('--allow-open', '--cloudtrail', logs)).toMatchObject(saying(1, 'Finding: record-gone'));
  });
});
