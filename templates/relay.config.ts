import { defineRelay } from 'sealed-handoff';
import { z } from 'zod';

export default defineRelay({
  name: 'my-relay',
  agents: {
    intake: { purpose: 'Take questions from customers', starts: true },
    support: { purpose: 'Answer questions' },
  },
  routes: {
    intake: {
      support: {
        // Only these fields pass, and `email` only to an agent with `sees: ['contact']`.
        context: z.object({ question: z.string(), email: z.string().meta({ labels: ['contact'] }) }),
        returns: z.object({ answer: z.string() }),
      },
    },
  },
});
