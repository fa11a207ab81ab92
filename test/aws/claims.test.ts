import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { ListObjectVersionsCommand } from '@aws-sdk/client-s3';
import { verifyPermit } from 'sealed-handoff';
import { afterAll, expect, it, vi } from 'vitest';
import { deferred } from '../../lib/concurrency.js';
import config from './claims.config.js';
import { deployToMoto } from './harness/index.js';
import { connectRoles } from './harness/roles.js';

const deployment = await deployToMoto('test/aws/claims.config.ts');
const roles = await connectRoles(deployment, config);
const as = roles.as as (role: string) => any;
afterAll(roles.close);

const [working, aborted] = [deferred(), deferred<string>()];
const steps: Record<string, (run: any) => unknown> = {
  pay: (run) =>
    run.results
      ? run.done(run.results[0].status)
      : run.act('pay', { target: run.targets[0], params: { cents: 100 }, artifacts: run.artifacts }),
  note: async (run) => {
    run.remember('notes', 'photo', await text(await run.stream(run.artifacts[0])));
    return run.done();
  },
  recall: async (run) => run.done((await run.recall('notes')).map(({ value }: any) => value)),
  linger: async (run) => {
    working.resolve();
    await once(run.signal, 'abort');
    aborted.resolve(run.signal.reason.code);
    return run.done();
  },
};
as('assessor')
  .agent('assessor')
  .work((run: any) => steps[run.context.step]!(run));

const paid: string[] = [];
const publicKey = await as('cashier').publicKey();
as('cashier')
  .agent('cashier')
  .perform('pay', ({ token, action, target, params }: any) => {
    verifyPermit(token, { relay: 'claims', publicKey, action, target, params });
    paid.push(target);
    if (target === 'flaky') throw new Error('The bank hung up.');
  });

const desk = as('desk').agent('desk');
const start = (requestId: string, step: string, options = {}) =>
  desk.start('assessor', { requestId, context: { step }, ...options });
const eventually = <Value>(look: () => Promise<Value>) => vi.waitUntil(look, { timeout: 60_000, interval: 200 });

it('holds the second chain of a case that would pay the same target, and shows the approver its artifact', async () => {
  const claim = async (requestId: string) => {
    const artifacts = [await desk.upload('photos', Buffer.from('a dent'), { requestId })];
    return start(requestId, 'pay', { caseId: 'case-1', targets: ['policy-1'], artifacts });
  };
  const chains = await Promise.all([claim('first'), claim('second')]);
  const supervisor = as('supervisor').approver('supervisor');
  const request: any = await eventually(async () => (await supervisor.pending())[0]);
  expect(await text(await supervisor.stream(request.calls[0].artifacts[0]))).toBe('a dent');
  await supervisor.reject(request.id, 'Paid already');

  const results = await Promise.all(chains.map((chain) => chain.result()));
  expect(results.map(({ value }) => value).sort()).toEqual(['denied', 'done']);
  expect(paid.filter((target) => target === 'policy-1')).toHaveLength(1);
});

it('reports a write that threw as unknown, until the operator resolves it', async () => {
  const chain = await start('flaky', 'pay', { targets: ['flaky'] });
  const unknown: any = await eventually(async () =>
    (await as('operator').trace(chain.id)).open.find(({ type }: any) => type === 'unknown'),
  );
  await as('operator').resolve(unknown.id, { status: 'done' });

  expect(await chain.result()).toEqual({ status: 'done', value: 'done' });
  expect(paid.filter((target) => target === 'flaky')).toHaveLength(1);
});

it('aborts a running handler when its chain is canceled', async () => {
  const chain = await start('slow', 'linger');
  await working.promise;
  await as('operator').cancel(chain.id);

  expect([await aborted.promise, (await chain.result()).status]).toEqual(['run.revoked', 'canceled']);
});

it("recalls a principal's memory, and then erases every version of it", async () => {
  const principal = 'customer-9';
  const artifacts = [await desk.upload('photos', Buffer.from('a cracked screen'), { requestId: 'noted' })];
  const noted = await start('noted', 'note', { principal, artifacts });
  await noted.result();
  const recalled = await start('recalled', 'recall', { principal });
  expect(await recalled.result()).toEqual({ status: 'done', value: ['a cracked screen'] });

  await as('operator').erase({ principal });
  const { Versions = [] } = await deployment.clients.s3.send(
    new ListObjectVersionsCommand({ Bucket: deployment.connection.contentBucket }),
  );
  const content = Versions.map(({ Key }) => Key!).filter((key) =>
    /^(envelopes|deliveries|artifacts|memory)\//.test(key),
  );
  expect(content.filter((key) => key.includes(noted.id) || key.includes(recalled.id))).toEqual([]);
  expect(await as('operator').trace(noted.id)).toMatchObject({ erased: true, closed: true });
});

it('makes only requests that IAM allows to the role that makes them', async () => {
  expect(await deployment.refusals()).toEqual([]);
});
