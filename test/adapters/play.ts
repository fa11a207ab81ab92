import { deferred } from '../../lib/concurrency.js';
import { open } from '../support/relay.js';
import { desk, request } from './desk.js';

export const transfer = (context: object = { account: 'A100' }) => ({
  call: 'relay_transfer_to_next',
  input: { task: 'Follow up', context },
});
export const finish = (reply = 'Done.') => ({ call: 'relay_finish', input: { value: { reply } } });

/** Starts a chain at `model`, which `handler` plays. `received` is the first run that `next` or `other` gets. */
export async function play(handler: any, { limits = {}, via = undefined as any } = {}) {
  const test = await open({ ...desk, limits: { ...desk.limits, ...limits } });
  const received = deferred<any>();
  for (const name of ['next', 'other']) {
    test.script(name, (run: any) => {
      received.resolve(run);
      return run.done({ reply: name });
    });
  }
  const runs = test.script('model', handler);
  if (via) test.script('earlier', via);
  const chain = await test.relay.agent('intake').start(via ? 'earlier' : 'model', request);
  return { test, chain, runs, received: received.promise };
}
