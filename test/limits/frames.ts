import { brotliCompressSync, constants } from 'node:zlib';

// Objects in the wire format, written without the encoder and so without its limits.

export function frame(raw: Buffer, { compress = false, rawLength = raw.length } = {}) {
  const data = compress ? brotliCompressSync(raw, { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } }) : raw;
  const header = Buffer.alloc(9, compress ? 1 : 0);
  header.writeUInt32BE(rawLength, 1);
  header.writeUInt32BE(data.length, 5);
  return Buffer.concat([header, data]);
}

export const framed = (...frames: Buffer[]) => Buffer.concat([Buffer.from('SH\x01'), Buffer.alloc(16), ...frames]);

export const fromJson = (json: string) => framed(frame(Buffer.from(`[${json},[]]`), { compress: true }));
