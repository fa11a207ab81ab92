// Another process on the same store: `peer.ts <path> <role> <name>`. It prints one line for each thing it has done.
import { once } from 'node:events';
import { openLocal } from '../../lib/backends/local/index.js';
import { systemClock } from '../../lib/clock.js';
import { bytes, never, outgoing, receive } from './fixtures.js';

const [path = '', role, name = ''] = process.argv.slice(2);
console.log('ready');
await once(process.stdin.resume(), 'end');
const backend = openLocal(path, { clock: systemClock });
const { objects, queues, signer } = backend;

if (role === 'race') {
  console.log((await signer.publicKey()).export({ format: 'jwk' }).x);
  for (let n = 0; n < 200; n++) {
    if ((await objects.create(`claims/${n}`, bytes(name))).created) await queues.send('inbox/a', [outgoing(`${n}`)]);
    for (const { body } of await receive(backend, 'inbox/a')) console.log(body);
  }
} else if (role === 'answer') {
  const asked = receive(backend, 'inbox/a', { waitMs: 60_000 });
  console.log('waiting');
  await objects.create('receipts/a/1', bytes(`re: ${(await asked)[0]!.body}`));
  await objects.watch('receipts/a/2', { signal: never() });
} else {
  for (let n = 0; ; n++) {
    await Promise.all([objects.create(`chains/${n}`, bytes(`${n}`)), queues.send('inbox/a', [outgoing(`${n}`)])]);
    console.log(n);
  }
}
await backend.close();
