import { open } from '../support/relay.js';

/** The run that `worker` gets, in a relay with these routes from it and these other settings. */
export async function runOf({ routes = {}, entry = {}, agents = {}, ...config }: any = {}, start = {}) {
  const recipients = Object.fromEntries(Object.keys(routes).map((name) => [name, { purpose: 'Go on' }]));
  const test = await open({
    name: 'model',
    agents: {
      desk: { purpose: 'Start', starts: true },
      worker: { purpose: 'Work', can: Object.keys(config.actions ?? {}) },
      ...(config.actions && { ledger: { purpose: 'Pay' } }),
      ...recipients,
      ...agents,
    },
    routes: { desk: { worker: entry }, worker: routes },
    ...config,
  });
  const runs = test.script('worker', (run: any) => run.done());
  await test.relay.agent('desk').start('worker', { requestId: 'r', ...start });
  await test.until({ by: 'worker' });
  return runs[0];
}
