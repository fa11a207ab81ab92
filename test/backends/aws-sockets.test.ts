import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { S3Client } from '@aws-sdk/client-s3';
import { SQSClient } from '@aws-sdk/client-sqs';
import { expect, it, onTestFinished } from 'vitest';
import { openAws } from '../../lib/backends/aws/index.js';
import { bytes, connection, receive, steppedClock } from './fixtures.js';

async function serve(listener: RequestListener, socketTimeout?: number) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const settings = {
    endpoint: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requestHandler: { httpAgent: { maxSockets: 2 }, socketTimeout },
  };
  const s3 = new S3Client({ ...settings, forcePathStyle: true });
  const sqs = new SQSClient({ ...settings, useQueueUrlAsEndpoint: false });
  onTestFinished(() => server.close().closeAllConnections());
  const clock = steppedClock();
  return { server, clock, backend: openAws(connection, { clock, clients: { s3, sqs } }) };
}

const largeUnlessGood: RequestListener = (request, response) => {
  if (request.url!.includes('good')) response.end('good');
  else response.writeHead(200, { 'content-length': 50_000_000, 'x-amz-checksum-sha256': 'AAAA' }).write('start');
};

it('reads a good object over a pool of 2 sockets, after refusing 10 for their size', async () => {
  const { objects } = (await serve(largeUnlessGood)).backend;
  for (let n = 0; n < 10; n++) {
    await expect(objects.get(`envelopes/a/${n}`, { maxBytes: 9 })).rejects.toMatchObject({ code: 'content.too-large' });
  }
  expect((await objects.get('envelopes/a/good'))!.body).toEqual(bytes('good'));
});

it('frees the socket of a download that is dropped unread', async () => {
  const { objects } = (await serve(largeUnlessGood)).backend;
  for (let n = 0; n < 4; n++) (await objects.download('artifacts/s/f/n', 'v'))!.destroy();
  expect((await objects.get('envelopes/a/good'))!.body).toEqual(bytes('good'));
});

it('reports a body that stalls', async () => {
  const { objects } = (await serve(largeUnlessGood, 50)).backend;
  await expect(objects.get('envelopes/a/1')).rejects.toMatchObject({ code: 'store.unavailable' });
});

it('resumes a download where its connection broke', async () => {
  const body = randomBytes(10_000);
  const { backend } = await serve((request, response) => {
    const rest = body.subarray(Number(request.headers.range?.match(/\d+/)?.[0] ?? 0));
    response.writeHead(200, { 'content-length': rest.length, 'x-amz-version-id': 'v' });
    if (rest.length <= 3_000) response.end(rest);
    else response.write(rest.subarray(0, 3_000));
  }, 200);
  expect((await buffer((await backend.objects.download('artifacts/s/f/n', 'v'))!)).equals(body)).toBe(true);
});

it('gives up a receive that is never answered, soon after its poll time', async () => {
  const { backend, clock, server } = await serve(() => {});
  const receiving = receive(backend, 'inbox/a', { waitMs: 20_000 });
  await once(server, 'request');
  clock.advance(25_000);
  await expect(receiving).rejects.toMatchObject({ code: 'queue.unavailable', cause: { name: 'TimeoutError' } });
});
