import { createHash, verify } from 'node:crypto';
import { Readable } from 'node:stream';
import { expect, it, vi } from 'vitest';
import { openAws } from '../../lib/backends/aws/index.js';
import { readRoles } from '../../lib/backends/aws/roles.js';
import { readConnection } from '../../lib/backends/connection.js';
import { systemClock } from '../../lib/clock.js';
import { deployToMoto } from './harness/index.js';
import { refusals } from './harness/requests.js';

const deployment = await deployToMoto('test/cdk/desk.config.ts');
const { account, connection, requests } = deployment;
const backendOf = (role: string) => openAws(connection, { clock: systemClock, clients: deployment.clientsOf(role) });

it('writes an outputs file from which the connection can be read', () => {
  expect(readConnection(deployment.outputsFile, 'desk')).toEqual(connection);
});

it('tells the correlator which role is who', async () => {
  for (const [name, value] of Object.entries(deployment.environmentOf('correlator'))) vi.stubEnv(name, value);
  const roles = await readRoles(connection).finally(() => vi.unstubAllEnvs());
  expect(Object.keys(roles)).toHaveLength(7);
  expect(roles).toMatchObject({
    [account.roles.gate!]: { kind: 'gate', name: 'gate' },
    [account.roles['intake-2']!]: { kind: 'agent', name: 'intake-2' },
    [account.roles.reviewer!]: { kind: 'approver', name: 'reviewer' },
  });
});

it('allows the requests of artifacts, erasure, signing and notices, as the back end really makes them', async () => {
  const [intake, reader, gate, operator] = ['intake', 'intake-2', 'gate', 'operator'].map(backendOf);
  const scan = Buffer.from('a scanned letter');
  const source = {
    open: () => Readable.from([scan]),
    size: scan.length,
    sha256: createHash('sha256').update(scan).digest('hex'),
  };
  const { version, requestId } = await intake!.objects.upload('artifacts/scans/c/letter', source);
  expect(await gate!.objects.stat('artifacts/scans/c/letter', version)).toMatchObject({ size: scan.length });
  expect(Buffer.concat(await (await reader!.objects.download('artifacts/scans/c/letter', version))!.toArray())).toEqual(
    scan,
  );
  expect(await operator!.objects.purge('artifacts/scans/c/')).toHaveLength(1);
  const key = await intake!.signer.publicKey();
  expect(verify('sha256', scan, { key, dsaEncoding: 'ieee-p1363' }, await gate!.signer.sign(scan))).toBe(true);
  for (const queue of ['notices', 'inbox/ledger'] as const) {
    expect(await gate!.queues.send(queue, [{ body: '{}', group: 'g', dedupe: 'd' }])).toEqual([{ ok: true }]);
  }

  expect(requests).toContainEqual(
    expect.objectContaining({ role: 'intake', operation: 'PutObject', versionId: version, requestId }),
  );
  expect(requests.find(({ operation }) => operation === 'SendMessageBatch')).toMatchObject({
    resource: account.queueArn('inbox/ledger'),
    messages: [{ messageId: expect.any(String), group: 'g', dedupe: 'd' }],
  });
  expect(await deployment.refusals()).toEqual([]);
  const misattributed = requests
    .filter(({ role }) => role === 'intake-2')
    .map((request) => ({ ...request, role: 'reviewer' }));
  expect(await refusals(account, misattributed)).toEqual([expect.stringContaining('s3:GetObjectVersion')]);
});
