import { LRUCache } from 'lru-cache';
import type { Objects } from '../backends/ports.js';
import { type Content, readContent } from '../chain/content.js';
import { RelayError } from '../errors.js';
import { type Denial, isDenial } from '../policy/denial.js';
import type { StoredTexts } from '../wire/codec.js';
import { type Envelope, envelopeSchema } from '../wire/envelope.js';
import type { Ref } from '../wire/pointer.js';

export type Read<Value> = Content<Value> | Denial;

/** What this gate has lately stored or read. Most often the next hop's parent delivery is here. */
export type ContentCache = LRUCache<string, Content<unknown>>;

export function contentCache(): ContentCache {
  return new LRUCache({
    maxSize: 24 * 1024 * 1024,
    maxEntrySize: 4 * 1024 * 1024,
    sizeCalculation: ({ size }) => size + 1024,
  });
}

export function cacheKey({ key, version, sha256 }: Ref): string {
  return `${key} ${version} ${sha256}`;
}

function malformed(what: string): Denial {
  return {
    code: 'integrity.malformed',
    message: `the ${what} is not in the wire format`,
    remedy: 'Send through the SDK.',
  };
}

/** Only a fault of the content becomes a denial. Any other is thrown, and the message comes again. */
function toDenial(error: unknown, what: string, limit: number | undefined): Denial {
  switch (error instanceof RelayError ? error.code : undefined) {
    case 'content.gone':
      return {
        code: 'integrity.missing',
        message: `the ${what} is gone, or never had that version`,
        remedy: 'It was erased or has expired. Start a new chain.',
      };
    case 'content.checksum':
      return {
        code: 'integrity.checksum',
        message: `the ${what} does not match its checksum`,
        remedy: 'Find out in CloudTrail who wrote it.',
      };
    case 'content.too-large':
      return {
        code: 'limit.bytes',
        message: `the ${what} is past the limit on values, or of ${limit} bytes`,
        rule: 'limits.bytes',
        remedy: 'Send less, or pass large data as an artifact.',
      };
    case 'content.malformed':
      return malformed(what);
    default:
      throw error;
  }
}

/** Reads content for one batch: each object once, however often a lost race has it decided again. */
export class Reader {
  /** The long texts read so far, as they were stored. */
  readonly texts: StoredTexts = new Map();
  private readonly reads = new Map<string, Promise<Read<unknown>>>();

  constructor(
    readonly objects: Objects,
    private readonly envelopeBytes: number,
    private readonly cache?: ContentCache,
  ) {}

  /** For what the gate itself wrote, which needs no validation. */
  delivery<Value>(ref: Ref): Promise<Read<Value>> {
    return this.once(ref, () => this.read(ref, 'delivery')) as Promise<Read<Value>>;
  }

  envelope(ref: Ref): Promise<Read<Envelope>> {
    return this.once(ref, async () => {
      const read = await this.read(ref, 'envelope', this.envelopeBytes);
      if (isDenial(read)) return read;
      const parsed = envelopeSchema.safeParse(read.value);
      if (!parsed.success) return malformed('envelope');
      const content = { ...read, value: parsed.data };
      // These two are read again when a delegation resumes.
      if (['done', 'delegate'].includes(parsed.data.kind)) this.cache?.set(cacheKey(ref), content);
      return content;
    }) as Promise<Read<Envelope>>;
  }

  private once(ref: Ref, read: () => Promise<Read<unknown>>): Promise<Read<unknown>> {
    const id = cacheKey(ref);
    const cached = this.cache?.get(id);
    const reading = this.reads.get(id) ?? (cached ? Promise.resolve(cached) : read());
    this.reads.set(id, reading);
    return reading;
  }

  private async read(ref: Ref, what: string, limit?: number): Promise<Read<unknown>> {
    try {
      const content = await readContent(this.objects, ref, limit);
      for (const [text, frame] of content.texts) this.texts.set(text, frame);
      return content;
    } catch (error) {
      return toDenial(error, what, limit);
    }
  }
}
