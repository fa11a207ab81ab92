import type { Chain, Relay } from 'sealed-handoff';
import type config from './relay.config.js';

type Connected = Relay<NonNullable<typeof config.types>>;

/** The same `ticket` with the same input is the same chain, so it is safe to call this again. */
export function intake(relay: Connected, ticket: string, question: string, email: string): Promise<Chain> {
  return relay.agent('intake').start('support', {
    requestId: ticket,
    task: 'Answer the question',
    context: { question, email },
  });
}

export function support(relay: Connected): void {
  relay.agent('support').work((run) => {
    // Call your model here. The card number and the email address never got this far.
    return run.done({ answer: `You asked: ${run.context.question}` });
  });
}
