import { judged, ModelTurn } from 'sealed-handoff';
import { describe, expect, it } from 'vitest';
import { play } from '../adapters/play.js';
import { runOf } from './run-of.js';

const handler = (run: any) =>
  run.handoff('next', {
    context: { account: 'A100' },
    history: [{ kind: 'scratchpad', content: run.attempt === 1 ? 'A hunch.' : 'The fee was doubled.' }],
  });

describe('a judge', () => {
  it("sends its objection to a plain handler's next attempt", async () => {
    const heard: unknown[] = [];
    const judge = ({ decision, reasoning }: any) => {
      heard.push(decision);
      return reasoning.includes('hunch') ? 'A hunch is no reason.' : undefined;
    };
    const { test, runs, received } = await play(judged(handler, judge));
    await test.advance('1s');
    await received;
    expect(runs[1].rejections).toMatchObject([{ message: 'A judge objects: A hunch is no reason.' }]);
    expect(heard[0]).toEqual({ kind: 'handoff', to: ['next'], value: { account: 'A100' } });
  });

  it('is not taken to agree when it answers with anything but undefined', async () => {
    await expect(judged(handler, (() => false) as any)(await runOf())).rejects.toThrow('objection as text');
  });

  it('has a model give its reasoning, which becomes a step', async () => {
    const turn = new ModelTurn(await runOf(), { judge: () => undefined });
    expect(turn.tools[0]!.parameters.required).toEqual(['reasoning']);
    expect(await turn.call('relay_finish', { value: 'Yes' })).toMatchObject({ isError: true });
    expect(turn.endResponse()).toBe(false);
    await turn.call('relay_finish', { value: 'Yes', reasoning: 'It is so.' });
    expect(turn.endResponse()).toBe(true);
    expect(turn.outcome().envelope).toMatchObject({
      value: 'Yes',
      history: [{ kind: 'reasoning', content: 'It is so.' }],
    });
  });
});
