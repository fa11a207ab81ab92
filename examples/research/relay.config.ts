import { defineRelay } from 'sealed-handoff';
import { z } from 'zod';

const document = z.object({ source: z.string(), text: z.string() });
const quotation = z.object({ source: z.string(), quote: z.string() });
const answer = z.object({
  quotations: z.array(quotation),
  /** The words of the question that no source speaks to. */
  unanswered: z.array(z.string()),
  /** The sources whose worker failed or ran out of time. */
  unread: z.array(z.string()),
});

export type Document = z.infer<typeof document>;
export type Quotation = z.infer<typeof quotation>;
export type Answer = z.infer<typeof answer>;

export default defineRelay({
  name: 'research',
  agents: {
    desk: { purpose: 'Take questions', starts: true },
    orchestrator: { purpose: 'Split the reading, and draft an answer' },
    worker: { purpose: 'Find what one document says' },
    critic: { purpose: 'Check that the draft leaves nothing out' },
  },
  routes: {
    desk: {
      orchestrator: { context: z.object({ question: z.string(), documents: z.array(document) }), returns: answer },
    },
    orchestrator: {
      worker: { context: document.extend({ question: z.string() }), returns: z.array(quotation) },
      critic: {
        context: z.object({ question: z.string(), draft: z.array(quotation), unread: z.array(z.string()) }),
        history: 'on-demand',
      },
    },
  },
  constraints: [{ id: 'verbatim', text: 'Quote sources word for word, and name each one' }],
  limits: { hops: 2 },
});
