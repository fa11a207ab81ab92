import { generateKeyPairSync, randomUUID, sign } from 'node:crypto';
import { once } from 'node:events';
import type { Server } from 'node:http';
import { createRequire } from 'node:module';
import type { AddressInfo } from 'node:net';

const HOST = '127.0.0.1';

/** S3 and SQS, with what fauxqs lacks: version ids, and the two calls of KMS under `/kms/`. Gives its endpoint. */
export async function serveFauxqs(): Promise<string> {
  const { buildApp } = await import('fauxqs');
  const app = buildApp({ logger: false });

  // The relay writes each key once, so a key's one version can be named after its ETag.
  app.addHook('onSend', (_request, reply, _payload, done) => {
    const etag = reply.getHeader('etag');
    if (etag) reply.header('x-amz-version-id', String(etag).replaceAll('"', ''));
    done();
  });

  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  app.post('/kms/', async ({ headers, body }, reply) => {
    reply.header('x-amzn-requestid', randomUUID());
    if (headers['x-amz-target'] === 'TrentService.GetPublicKey')
      return { PublicKey: publicKey.export({ type: 'spki', format: 'der' }).toString('base64') };
    const { Message } = JSON.parse(String(body)) as { Message: string };
    return { Signature: sign('sha256', Buffer.from(Message, 'base64'), privateKey).toString('base64') };
  });

  return app.listen({ host: HOST, port: 0 });
}

export async function serveDynalite(): Promise<string> {
  const dynalite = createRequire(import.meta.url)('dynalite') as (options: { createTableMs: number }) => Server;
  const server = dynalite({ createTableMs: 0 }).listen(0, HOST);
  await once(server, 'listening');
  return `http://${HOST}:${(server.address() as AddressInfo).port}`;
}
