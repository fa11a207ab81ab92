import { connect, defineRelay } from 'sealed-handoff';
import { expect, it } from 'vitest';
import { cli } from '../support/cli.js';
import { open } from '../support/relay.js';
import { scratchFolder } from '../support/scratch-folder.js';

const config: any = {
  name: 'desk',
  agents: { intake: { purpose: 'Open cases', starts: true }, clerk: { purpose: 'Handle cases' } },
  routes: { intake: { clerk: { deadline: '1m' } } },
};
const start = (test: any, requestId: string) =>
  test.relay.agent('intake').start('clerk', { requestId, task: requestId });

it('takes its slot from a handler that hangs past its deadline, and says so', async () => {
  const test = await open(config);
  test.relay
    .agent('clerk')
    .work((run: any) => (run.task === 'hangs' ? new Promise(() => {}) : run.done()), { concurrency: 1 });
  const hung = await start(test, 'hangs');
  await test.advance('30s');
  const healthy = await start(test, 'healthy');
  await test.advance('31s');

  expect([await hung.result(), await healthy.result()]).toMatchObject([{ code: 'limit.deadline' }, { status: 'done' }]);
  expect(test.errors).toMatchObject([{ code: 'handler.overdue' }]);
});

it('starts no handler on a run that is overdue, though the gate has yet to say so', async () => {
  const test = await open(config, {
    wrap: (backend) => {
      const send = backend.queues.send.bind(backend.queues);
      backend.queues.send = async (queue, messages) =>
        queue === 'timers' ? messages.map(() => ({ ok: true })) : send(queue, messages);
      return backend;
    },
  });
  await start(test, 'late');
  await test.advance('61s');
  const runs = test.script('clerk', (run: any) => run.done());
  await test.settle();

  expect([runs, await test.backend.queues.depth('inbox/clerk')]).toMatchObject([[], { waiting: 0, inFlight: 0 }]);
});

it('refuses options that would otherwise do nothing', async () => {
  const test = await open(config);
  expect(() => test.relay.agent('clerk').work(() => {}, { concurency: 1 })).toThrow(
    /no option "concurency".*concurrency/,
  );
  await expect(connect(defineRelay(config), ':memory:' as any)).rejects.toThrow(/got a string.*local/);
  await expect(connect(defineRelay(config), { store: ':memory:' } as any)).rejects.toThrow(/no option "store"/);
});

it('does not answer for a store that does not exist', async () => {
  const folder = scratchFolder({ 'relay.config.json': JSON.stringify(config) });
  const answer = await cli(['approvals', '--config', `${folder}/relay.config.json`, '--local', `${folder}/typo.db`]);
  expect(answer).toMatchObject({ code: 2, stderr: expect.stringContaining(`no store at ${folder}/typo.db`) });
});
