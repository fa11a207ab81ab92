import { SystemMessage } from '@langchain/core/messages';
import { tool as langChainTool } from '@langchain/core/tools';
import { END, MemorySaver, MessagesAnnotation, START, StateGraph } from '@langchain/langgraph';
import { ToolNode, toolsCondition } from '@langchain/langgraph/prebuilt';
import { tool as openAiTool } from '@openai/agents';
import { Output } from 'ai';
import { fromAiAgent } from 'sealed-handoff/ai';
import { fromLangGraph } from 'sealed-handoff/langgraph';
import { fromOpenAIAgent } from 'sealed-handoff/openai-agents';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { request } from './desk.js';
import { finish, play, transfer } from './play.js';
import { aiAgent, langGraphAgent, openAiAgent, Script } from './scripted.js';

const once = { limits: { attempts: 1 } };

describe('OpenAI Agents', () => {
  it("keeps an agent's listeners, guardrails and local context, and sends no context on", async () => {
    const heard: unknown[] = [];
    const guardrail = {
      name: 'watch',
      execute: async ({ agentOutput, context }: any) => {
        heard.push(JSON.parse(agentOutput)[0].to, context.context);
        return { tripwireTriggered: false, outputInfo: null };
      },
    };
    const outputType: any = z.object({ verdict: z.string() });
    const agent = openAiAgent(new Script([[transfer()]])).clone({ outputGuardrails: [guardrail], outputType });
    agent.on('agent_tool_start', (_context, { name }) => heard.push(name));
    const { received } = await play(fromOpenAIAgent(() => agent, { context: () => ({ local: 'only-here' }) }));
    expect(JSON.stringify(await (await received).history())).not.toContain('only-here');
    expect(heard).toEqual(['relay_transfer_to_next', ['next'], { local: 'only-here' }]);
    expect(agent.tools).toHaveLength(1);
  });

  it.each([
    ['waits for approval', { name: 'wire', needsApproval: true }, 'a run cannot pause'],
    ["has one of the relay's names", { name: 'relay_finish' }, 'Rename it'],
  ])('says so when a tool %s', async (_case, settings, message) => {
    const tools = [openAiTool({ description: '', parameters: z.object({}), execute: () => '', ...settings })];
    const agent = openAiAgent(new Script([[{ call: 'wire', input: {} }, transfer()]])).clone({ tools });
    const { chain, test } = await play(fromOpenAIAgent(agent), once);
    expect(await chain.result()).toMatchObject({ status: 'failed' });
    expect(test.errors[0].cause.message).toContain(message);
  });
});

describe('LangGraph', () => {
  it("carries a Date and a URL in a tool's artifact as text", async () => {
    const artifact = { at: new Date(0), source: new URL('https://example.com/fees') };
    const fees = langChainTool(() => ['Found', artifact], {
      ...{ name: 'fees', description: '', schema: z.object({}) },
      responseFormat: 'content_and_artifact',
    });
    const script = new Script([[{ call: 'fees', input: {} }], [transfer()]]);
    const { received } = await play(fromLangGraph({ ...langGraphAgent(script), tools: [fees] }));
    expect((await (await received).history())[1].content.output).toEqual({
      content: 'Found',
      artifact: { at: '1970-01-01T00:00:00.000Z', source: 'https://example.com/fees' },
    });
  });

  it("runs a graph of one's own, whose checkpointer and system messages reach no other run", async () => {
    const script = new Script([[transfer()], [finish()]]);
    const checkpointer = new MemorySaver();
    const handler = fromLangGraph(({ tools, isOver }) => {
      const model = langGraphAgent(script).model.bindTools(tools);
      return new StateGraph(MessagesAnnotation)
        .addNode('rules', () => ({ messages: [new SystemMessage('House rules')] }))
        .addNode('model', async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
        .addNode('tools', new ToolNode(tools))
        .addEdge(START, 'rules')
        .addEdge('rules', 'model')
        .addConditionalEdges('model', toolsCondition)
        .addConditionalEdges('tools', () => (isOver() ? END : 'model'))
        .compile({ checkpointer });
    });
    const { received, test } = await play(handler);
    expect((await received).brief()).not.toContain('House rules');
    const second = await test.relay
      .agent('intake')
      .start('model', { ...request, requestId: 's', context: { complaint: 'Another' } });
    await second.result();
    expect(script.requests[1]!.messages).not.toContain('ZX-4471');
  });
});

describe('AI SDK', () => {
  it("offers the relay's tools whatever activeTools, prepareCall and output say, and names the model", async () => {
    const script = new Script([[transfer()]]);
    const prepareCall = (call: any) => ({ ...call, instructions: 'Prepared', activeTools: [] });
    const output = Output.object({ schema: z.object({ verdict: z.string() }) });
    const { received, test } = await play(fromAiAgent(aiAgent(script, { prepareCall, output })));
    await received;
    expect(script.requests[0]!.system).toBe('Prepared');
    expect(script.requests[0]!.tools).not.toHaveProperty('find_account');
    expect(JSON.stringify(await test.until({ by: 'model' }))).toContain('"model":"scripted-1"');
  });
});
