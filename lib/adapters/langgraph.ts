import { randomUUID } from 'node:crypto';
import type { BaseChatModel } from '@langchain/core/language_models/chat_models';
import { AIMessage, type BaseMessage, HumanMessage, SystemMessage, ToolMessage } from '@langchain/core/messages';
import type { InvalidToolCall, ToolCall } from '@langchain/core/messages/tool';
import type { RunnableConfig } from '@langchain/core/runnables';
import { StructuredTool, type StructuredToolInterface } from '@langchain/core/tools';
import { END, MessagesAnnotation, START, StateGraph } from '@langchain/langgraph';
import { ToolNode, toolsCondition } from '@langchain/langgraph/prebuilt';
import type { Run } from '../agent/run.js';
import type { ToolSpec } from '../agent/tools.js';
import { RelayError } from '../errors.js';
import { converse, type ModelHandler } from '../model/converse.js';
import type { TranscriptItem } from '../model/transcript.js';
import { ModelTurn, type TurnOptions } from '../model/turn.js';
import type { RelayConfig } from '../policy/config.js';

/** A compiled graph whose state has `messages`. */
export interface MessagesGraph {
  invoke(input: { messages: BaseMessage[] }, config: RunnableConfig): Promise<{ messages: BaseMessage[] }>;
}

/** What a graph of your own needs for one run. */
export interface GraphParts<Config extends RelayConfig = RelayConfig, Name = string> {
  run: Run<Config, Name>;
  /** Bind these to the model and give them to the `ToolNode`, beside your own. */
  tools: StructuredToolInterface[];
  /** For the conditional edge that leaves the `ToolNode`: when it holds, go to `END`. */
  isOver(): boolean;
}

/** The parts of the usual loop of a model and its tools. */
export interface ToolLoop {
  model: BaseChatModel;
  tools?: StructuredToolInterface[];
  prompt?: string;
}

type Turn = Pick<ModelTurn, 'call' | 'refuse'>;

const NOT_JSON = 'The arguments of a call are not valid JSON. Write them again.';

/** LangChain sets aside the calls whose arguments are not JSON, and no `ToolNode` answers them. */
const brokenCalls = (message: unknown): InvalidToolCall[] =>
  (AIMessage.isInstance(message) && message.invalid_tool_calls) || [];

/** The message with its broken calls as ordinary ones, which a provider accepts an answer to, and those answers. */
function withRefusals(message: BaseMessage, turn: Turn): BaseMessage[] {
  const calls = brokenCalls(message).map(({ id, name }) => ({
    id: id || randomUUID(),
    name: name || 'unnamed',
    args: {},
  }));
  if (calls.length === 0) return [message];
  const { id, content, additional_kwargs, response_metadata, tool_calls = [] } = message as AIMessage;
  const { text } = turn.refuse(NOT_JSON);
  return [
    new AIMessage({ id, content, additional_kwargs, response_metadata, tool_calls: [...tool_calls, ...calls] }),
    ...calls.map(
      ({ id, name }) => new ToolMessage({ name, id: randomUUID(), tool_call_id: id, content: text, status: 'error' }),
    ),
  ];
}

class RelayTool extends StructuredTool {
  name: string;
  description: string;
  schema: StructuredTool['schema'];

  constructor(
    { name, description, parameters }: ToolSpec,
    private readonly turn: Turn,
  ) {
    super();
    this.name = name;
    this.description = description;
    this.schema = parameters;
  }

  /** The inherited one validates first, and would keep both the reason from the model and the refusal from the turn. */
  override async invoke<Output>(call: unknown, runtime?: object): Promise<Output> {
    const { id = '', args } = call as ToolCall;
    const { state } = (runtime ?? {}) as { state?: { messages?: BaseMessage[] } };
    const isBesideBroken = brokenCalls(state?.messages?.findLast(AIMessage.isInstance)).length > 0;
    const { text, isError } = isBesideBroken ? this.turn.refuse(NOT_JSON) : await this.turn.call(this.name, args);
    return new ToolMessage({
      name: this.name,
      tool_call_id: id,
      content: text,
      status: isError ? 'error' : 'success',
    }) as Output;
  }

  protected async _call(input: unknown): Promise<string> {
    return (await this.turn.call(this.name, input)).text;
  }
}

function itemsOf(message: BaseMessage): TranscriptItem[] {
  if (ToolMessage.isInstance(message)) {
    // Its `artifact` is hidden from this model, and so from the next.
    return [{ type: 'result', id: message.tool_call_id, output: message.content, isError: message.status === 'error' }];
  }
  if (!AIMessage.isInstance(message)) return [{ type: 'unknown' }];
  const said = (typeof message.content === 'string' ? [{ type: 'text', text: message.content }] : message.content)
    // These repeat `tool_calls`.
    .filter(({ type }) => !['tool_use', 'tool_call', 'functionCall'].includes(type))
    .map((block: Record<string, unknown>): TranscriptItem => {
      if (block.type === 'text' && typeof block.text === 'string') return { type: 'text', text: block.text };
      const text = block.type === 'thinking' ? block.thinking : block.type === 'reasoning' && block.reasoning;
      return typeof text === 'string'
        ? { type: 'reasoning', text, signed: Boolean(block.signature) }
        : { type: 'unknown' };
    });
  const calls = (message.tool_calls ?? []).map(
    ({ id = '', name, args }): TranscriptItem => ({ type: 'call', id, name, input: args }),
  );
  return [...said, ...calls];
}

function toolLoop(
  { model, tools: own = [], prompt }: ToolLoop,
  { tools, isOver }: Omit<GraphParts, 'run'>,
  turn: Turn,
): MessagesGraph {
  const all = [...own, ...tools];
  const bound = model.bindTools?.(all);
  if (!bound) throw new RelayError('input.invalid', 'The model cannot call tools. Give one that has bindTools().');
  const system = prompt ? [new SystemMessage(prompt)] : [];
  return new StateGraph(MessagesAnnotation)
    .addNode('model', async ({ messages }, config) => ({
      messages: withRefusals(await bound.invoke([...system, ...messages], config), turn),
    }))
    .addNode('tools', new ToolNode(all))
    .addEdge(START, 'model')
    .addConditionalEdges('model', ({ messages }) => toolsCondition(messages.filter(AIMessage.isInstance)), [
      'tools',
      END,
    ])
    .addConditionalEdges('tools', () => (isOver() ? END : 'model'), ['model', END])
    .compile();
}

/** Makes a handler of a model and its tools, or of a function that builds your own graph for each run. */
export function fromLangGraph<Config extends RelayConfig = RelayConfig, Name = string>(
  agent: ToolLoop | ((parts: GraphParts<Config, Name>) => MessagesGraph),
  options: TurnOptions<Config, Name> & { config?: Omit<RunnableConfig, 'signal'> } = {},
): ModelHandler<Config, Name> {
  return (run) => {
    const turn = new ModelTurn(run, options);
    const tools = turn.tools.map((spec) => new RelayTool(spec, turn));
    const parts = { run, tools, isOver: (): boolean => turn.endResponse() };
    if (typeof agent !== 'function') turn.checkOwnTools((agent.tools ?? []).map(({ name }) => name));
    const graph = typeof agent === 'function' ? agent(parts) : toolLoop(agent, parts, turn);

    async function continued(conversation: BaseMessage[]): Promise<BaseMessage[]> {
      // A thread of its own, or a checkpointer would show one principal's run to the next.
      const configurable = { ...options.config?.configurable, thread_id: randomUUID() };
      const state = await graph.invoke(
        { messages: conversation },
        { ...options.config, configurable, signal: run.signal },
      );
      const given = new Set(conversation.map(({ id }) => id));
      const added = state.messages.filter(({ id }) => id === undefined || !given.has(id));
      const last = added.at(-1);
      if (!last || brokenCalls(last).length === 0) return added;
      // A graph of the user's own takes a response with only broken calls for the end.
      const answered = [...added.slice(0, -1), ...withRefusals(last, turn)];
      return turn.endResponse() ? answered : [...answered, ...(await continued([...conversation, ...answered]))];
    }

    return converse<BaseMessage, Config, Name>(turn, {
      say: (content) => new HumanMessage({ content, id: randomUUID() }),
      itemsOf,
      respond: async (conversation) => {
        const messages = await continued(conversation);
        const about: Record<string, unknown> = { ...messages.findLast(AIMessage.isInstance)?.response_metadata };
        const model = about.model_name ?? about.model;
        return { messages, model: typeof model === 'string' ? model : undefined };
      },
    });
  };
}
