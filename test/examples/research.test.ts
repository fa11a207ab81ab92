import { expect, it } from 'vitest';
import { ask, critic, orchestrator, startAgents } from '../../examples/research/agents.js';
import config from '../../examples/research/relay.config.js';
import { open } from '../support/relay.js';

const documents = [
  { source: 'queues', text: 'A queue keeps messages for 14 days. Polling is cheap.' },
  { source: 'letters', text: 'A dead-letter queue keeps messages too.' },
  { source: 'keys', text: 'Rotation is yearly.' },
];

async function research(question: string) {
  const reads: string[] = [];
  const test = await open(config, {
    wrap: (backend) => {
      const get = backend.objects.get.bind(backend.objects);
      backend.objects.get = (key, options) => {
        reads.push(key);
        return get(key, options);
      };
      return backend;
    },
  });
  startAgents(test.relay);
  const { value }: any = await (await ask(test.relay, question, documents, 'r')).result();
  const ofCritic = new Set(reads.filter((key) => key.startsWith('deliveries/critic/')));
  return { ...value, sources: value.quotations.map(({ source }: any) => source), fetchedHistory: ofCritic.size > 1 };
}

it('answers from the best sources, and leaves the history unread when the draft is whole', async () => {
  expect(await research('Which queue keeps messages?')).toMatchObject({
    sources: ['queues', 'letters'],
    unanswered: [],
    fetchedHistory: false,
  });
});

it('has the critic fill a gap from the history, and name what no source covers', async () => {
  expect(await research('Which queue keeps messages, and what is rotation pricing?')).toMatchObject({
    sources: ['queues', 'letters', 'keys'],
    unanswered: ['pricing'],
    fetchedHistory: true,
  });
});

it('lists the sources whose workers never answered', async () => {
  const test = await open(config);
  orchestrator(test.relay);
  critic(test.relay);
  const chain = await ask(test.relay, 'Rotation?', documents, 'r');
  await test.advance('6m');

  expect(await chain.result()).toMatchObject({ value: { quotations: [], unread: ['queues', 'letters', 'keys'] } });
});
