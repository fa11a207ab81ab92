import { defineRelay } from 'sealed-handoff';
import { expect, it } from 'vitest';
import { readQuality } from '../../lib/quality/read.js';
import { open } from '../support/relay.js';

const policy = (history = 'none'): any => ({
  name: 'desk',
  agents: { front: { purpose: 'Ask', starts: true }, clerk: { purpose: 'Sort' }, expert: { purpose: 'Advise' } },
  routes: {
    front: { clerk: { history } },
    clerk: {
      expert: {
        context: { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] },
        confidence: { min: 0.7, by: ['ann'] },
      },
    },
  },
  approvers: { ann: { purpose: 'Review' } },
  limits: { backoff: '1s' },
});

async function desk(clerk: (run: any, n: number) => unknown) {
  const test = await open(policy());
  test.script('clerk', (run: any) => clerk(run, run.facts.n));
  test.script('expert', (run: any) => run.done());
  let n = 0;
  async function start(): Promise<string> {
    await test.advance(1);
    const { id } = await test.relay.agent('front').start('clerk', { requestId: `r${n}`, facts: { n: n++ } });
    await test.settle();
    return id;
  }
  const read = (query?: object) => readQuality(test.relay.session, query);
  return { test, start, read };
}

const group = ({ groups }: any, name: string) => groups.find((found: any) => found.name === name);
const pass = (run: any, n: unknown, confidence = 0.9) =>
  run.handoff('expert', { context: { n }, confidence, model: 'm-1' });

it('takes votes and feedback as the truth, and finds a shift in confidence', async () => {
  const { test, start, read } = await desk((run, n) => pass(run, n, n < 40 ? 0.6 : 0.9));
  const ann = test.relay.approver('ann');
  for (let n = 0; n < 80; n++) {
    const run = `${await start()}.1`;
    const [hold] = await ann.pending();
    if (hold) await (n < 30 ? ann.approve(hold.id) : ann.reject(hold.id, 'No'));
    // Feedback overrides ten approvals, and the last feedback on a run overrides the first.
    if (n < 10 || n >= 70) await test.relay.feedback(run, { correct: false });
    if (n >= 75) await test.relay.feedback(run, { correct: true });
  }
  const report = await read();

  // At 0.6, 20 of 40 were right. At 0.9, 5 of the 10 that were judged.
  const brier = (20 * 0.16 + 20 * 0.36 + 5 * 0.01 + 5 * 0.81) / 50;
  const calibration = {
    brier: expect.closeTo(brier, 10),
    overconfidence: expect.closeTo(0.16, 10),
    underconfidence: 0,
  };
  for (const name of ['clerk', 'm-1', 'clerk → expert']) {
    expect(group(report, name)).toMatchObject({ outcomes: 80, judged: 50, calibration });
    const drifted = group(report, name).drift.filter(({ verdict }: any) => verdict === 'drift');
    expect(drifted.map(({ measure }: any) => measure)).toEqual(['confidence', 'held']);
  }
  expect(group(report, 'expert')).toMatchObject({ outcomes: 70, judged: 0, calibration: null });
  expect(report.history).toContainEqual(
    expect.objectContaining({
      route: 'front → clerk',
      deliveries: 80,
      figures: expect.objectContaining({ accepted: (80 - 10 - 10 - 5) / 80 }),
    }),
  );
});

it("compares a route's history modes, following each delivery through its attempts", async () => {
  const { test, start, read } = await desk((run, n) => {
    if (n >= 30) return run.brief() && pass(run, n);
    if (n < 6) return run.fail('unclear');
    if (run.attempt === 1 && n < 21) return pass(run, 'not a number');
    if (run.attempt === 1) throw new Error('A fault, which is no repair');
    return pass(run, n);
  });
  for (let n = 0; n < 30; n++) await start();
  await test.advance('5s');
  await test.deploy(defineRelay(policy('full')));
  const split = test.clock.now() + 1;
  for (let n = 0; n < 30; n++) await start();
  const report = await read({ split });

  const [none, full] = report.history.filter(({ route }) => route === 'front → clerk');
  expect(none).toMatchObject({
    history: 'none',
    deliveries: 30,
    figures: { accepted: 0.8, repairs: 0.5, medianBriefBytes: null },
  });
  expect(full).toMatchObject({ history: 'full', deliveries: 30, figures: { accepted: 1, repairs: 0, medianMs: 0 } });
  expect(full!.figures!.medianBriefBytes).toBeGreaterThan(50);
  expect(report.groups.filter(({ by }) => by === 'route').map(({ name }) => name)).toEqual([
    'clerk → expert',
    'front → clerk',
  ]);
  expect(await read({ split, limit: 10 })).toMatchObject({
    limited: true,
    before: { chains: 10 },
    after: { chains: 10 },
  });
});

it('counts no delivery that is still held or was canceled, and an expired hold as no verdict', async () => {
  const { test, start, read } = await desk((run, n) => pass(run, n, 0.5));
  await start();
  await test.advance('25h');
  await test.relay.cancel(await start());
  await start();
  const report = await read();
  expect(group(report, 'clerk')).toMatchObject({ outcomes: 3, judged: 0 });
  expect(report.history).toEqual([{ route: 'front → clerk', history: 'none', deliveries: 1, figures: null }]);
});
