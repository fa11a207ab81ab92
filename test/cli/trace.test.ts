import { expect, it } from 'vitest';
import { traceLines } from '../../lib/cli/views/trace.js';
import { open } from '../support/relay.js';

const config = {
  name: 'fan',
  agents: {
    desk: { purpose: 'Open', starts: true },
    lead: { purpose: 'Split' },
    worker: { purpose: 'Work' },
    checker: { purpose: 'Check' },
  },
  routes: { desk: { lead: {} }, lead: { worker: {} }, worker: { checker: {} } },
  limits: { runs: 2000 },
};

async function fanOut(calls: number, worker?: (run: any) => unknown) {
  const test = await open(config);
  test.script(
    'lead',
    (run: any) => run.delegate(Array.from({ length: calls }, (_, index) => ({ to: 'worker', task: `${index}` }))),
    (run: any) => run.done(),
  );
  if (worker) test.script('worker', worker);
  test.script('checker', (run: any) => run.done(null, { confidence: Number(run.task) / 1000 }));
  const chain = await test.relay.agent('desk').start('lead', { requestId: 'r' });
  await (worker ? chain.result() : test.until({ kind: 'delegate' }));
  return test.relay.trace(chain.id);
}

it('fits a 500-way delegation on a screen, and still shows the branch that went wrong', async () => {
  const trace = await fanOut(500, (run) => run.handoff(run.task === '250' ? 'lead' : 'checker', { task: run.task }));
  const lines = traceLines(trace);
  const text = lines.join('\n');

  expect(lines.length).toBeLessThan(25);
  expect(lines.filter((line) => line.length > 100)).toEqual([]);
  expect(text).toMatch(/lead\.1 → 500 × worker +runs \.2–\.501/);
  expect(text).toMatch(/499 × worker → checker +runs \.2–\.251, \.253–\.501/);
  expect(text).toMatch(/deny +worker\.252 → lead +route\.forbidden.*remedy/s);
  expect(
    traceLines(trace, { all: true })
      .join('\n')
      .match(/checker finished/g),
  ).toHaveLength(499);
});

it('names the one owner of each open piece of work', async () => {
  expect(traceLines(await fanOut(2)).slice(-4)).toEqual([
    'Open work',
    '  lead owns .1: delegated, with 2 pieces of work open',
    '  worker owns .2: running or queued',
    '  worker owns .3: running or queued',
  ]);
  expect(traceLines(await fanOut(50)).at(-1)).toBe('  worker owns 50: running or queued · runs .2–.51');
});

it('shows what CloudTrail says, and never folds away a record that it lacks', async () => {
  const trace = await fanOut(10, (run) => run.done());
  for (const record of trace.records)
    record.cloudtrail = { state: record.turn.id.endsWith('.5') ? 'missing' : 'confirmed' };
  trace.findings = [{ kind: 'foreign-read', message: 'a role read a delivery that is not its own', eventId: 'e-1' }];
  const text = traceLines(trace).join('\n');

  expect(text).toMatch(/9 × worker +worker finished · CloudTrail confirmed/);
  expect(text).toMatch(/worker\.5 +worker finished · CloudTrail missing/);
  expect(text).toContain('foreign-read: a role read a delivery that is not its own · event e-1');
});
