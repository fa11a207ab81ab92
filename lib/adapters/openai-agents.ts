import { type Agent, type AgentInputItem, type NonStreamRunOptions, Runner, type Tool, tool } from '@openai/agents';
import type { Run } from '../agent/run.js';
import { RelayError } from '../errors.js';
import { converse, type ModelHandler } from '../model/converse.js';
import type { TranscriptItem } from '../model/transcript.js';
import { ModelTurn, type TurnOptions } from '../model/turn.js';
import type { RelayConfig } from '../policy/config.js';

// biome-ignore lint/suspicious/noExplicitAny: Agent is invariant in its context and output, so only this admits them all.
type AnyAgent = Agent<any, any>;

export interface OpenAIAgentsOptions<Config extends RelayConfig, Name> extends TurnOptions<Config, Name> {
  /** Your own, for its model provider or its tracing settings. */
  runner?: Runner;
  maxTurns?: number;
  /** The local context that your tools and guardrails get. */
  context?(run: Run<Config, Name>): unknown;
}

/** The framework reports a tool's failure as an ordinary result, in these words. */
const FAILURE = /^(An error occurred while running the tool|Tool '[^']*' (not found|timed out))/;

function itemsOf(item: AgentInputItem): TranscriptItem[] {
  switch (item.type) {
    case 'function_call':
      return [{ type: 'call', id: item.callId, name: item.name, input: item.arguments }];
    case 'function_call_result': {
      const given = item.output;
      const output = typeof given === 'object' && 'type' in given && given.type === 'text' ? given.text : given;
      const isError = item.status !== 'completed' || (typeof output === 'string' && FAILURE.test(output));
      return [{ type: 'result', id: item.callId, output, isError }];
    }
    case 'reasoning': {
      const text = [...item.content, ...(item.rawContent ?? [])].map((part) => part.text).join('\n');
      const { encrypted_content, encryptedContent, signature } = item.providerData ?? {};
      return [{ type: 'reasoning', text, signed: Boolean(encrypted_content ?? encryptedContent ?? signature) }];
    }
    default:
      if (!('role' in item) || item.role !== 'assistant') return [{ type: 'unknown' }];
      return item.content.map((part) =>
        part.type === 'output_text' ? { type: 'text', text: part.text } : { type: 'unknown' },
      );
  }
}

function equip<Config extends RelayConfig, Name>(agent: AnyAgent, turn: ModelTurn<Config, Name>): AnyAgent {
  turn.checkOwnTools(agent.tools.map(({ name }) => name));
  const tools = turn.tools.map(({ name, description, parameters }): Tool => {
    const execute = async (input: unknown): Promise<string> => (await turn.call(name, input)).text;
    // Strict mode cannot express an optional field. The error function is reached by arguments that are not JSON.
    const schema = parameters as { type: 'object'; properties: object; required: []; additionalProperties: true };
    return tool({
      name,
      description,
      parameters: schema,
      strict: false,
      execute,
      errorFunction: () => execute(undefined),
    });
  });
  const equipped = agent.clone({
    tools: [...agent.tools, ...tools],
    outputType: 'text',
    // Stopping at a tool's name would also stop at invalid arguments.
    toolUseBehavior: () =>
      turn.endResponse()
        ? { isFinalOutput: true, isInterrupted: undefined, finalOutput: JSON.stringify(turn.decisions) }
        : { isFinalOutput: false, isInterrupted: undefined },
  });
  // A clone starts without the listeners that `agent.on` added.
  equipped.emit = agent.emit.bind(agent);
  return equipped;
}

/** Makes a handler of an OpenAI Agents SDK agent, or of a function that builds one for each run. */
export function fromOpenAIAgent<Config extends RelayConfig = RelayConfig, Name = string>(
  agent: AnyAgent | ((run: Run<Config, Name>) => AnyAgent),
  options: OpenAIAgentsOptions<Config, Name> = {},
): ModelHandler<Config, Name> {
  const { runner = new Runner(), maxTurns } = options;
  return (run) => {
    const turn = new ModelTurn(run, options);
    const equipped = equip(typeof agent === 'function' ? agent(run) : agent, turn);
    const settings: NonStreamRunOptions<unknown> = {
      ...{ signal: run.signal, maxTurns, context: options.context?.(run) },
      toolNotFoundBehavior: 'return_error_to_model',
    };
    return converse<AgentInputItem, Config, Name>(turn, {
      say: (content) => ({ role: 'user', content }),
      itemsOf,
      respond: async (conversation) => {
        const { output, interruptions } = await runner.run(equipped, conversation, settings);
        if (interruptions.length > 0) {
          throw new RelayError(
            'input.invalid',
            "A tool waits for approval, and a run cannot pause. Make it one of the relay's actions, which can.",
          );
        }
        return { messages: output, model: typeof equipped.model === 'string' ? equipped.model : undefined };
      },
    });
  };
}
