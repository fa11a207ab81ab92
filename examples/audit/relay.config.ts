import { defineRelay } from 'sealed-handoff';
import { z } from 'zod';

const file = z.object({ path: z.string(), text: z.string() });
const chunk = file.extend({ firstLine: z.int() });
const finding = z.object({ path: z.string(), line: z.int(), check: z.string() });
const totals = z.object({ files: z.int(), lines: z.int(), bytes: z.int() });
const audit = z.object({ totals, findings: z.int(), markdown: z.string() });

export type SourceFile = z.infer<typeof file>;
export type Chunk = z.infer<typeof chunk>;
export type Finding = z.infer<typeof finding>;
export type Totals = z.infer<typeof totals>;
export type Audit = z.infer<typeof audit>;

export default defineRelay({
  name: 'audit',
  agents: {
    ingest: { purpose: 'Read a folder of source files', starts: true },
    chunk: { purpose: 'Cut files into pieces that fit a model' },
    analyse: { purpose: 'Find risky code' },
    report: { purpose: 'Write the report' },
  },
  routes: {
    ingest: { chunk: { context: z.object({ files: z.array(file) }), returns: audit } },
    chunk: { analyse: { context: z.object({ chunks: z.array(chunk) }) } },
    // The source goes no further: the report's writer gets only places and counts.
    analyse: { report: { context: z.object({ totals, findings: z.array(finding) }) } },
  },
  limits: { hops: 2 },
});
