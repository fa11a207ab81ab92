import type { ConnectOptions } from '../agent/connect.js';
import type { Relay } from '../agent/relay.js';
import { toJson } from '../display/text.js';
import { inert } from '../inert.js';
import type { RelayDefinition } from '../policy/define.js';

export interface Streams {
  stdin: NodeJS.ReadableStream;
  stdout: NodeJS.WritableStream & { isTTY?: boolean };
  stderr: NodeJS.WritableStream & { isTTY?: boolean };
}

export interface CommonOptions {
  config?: string;
  local?: string;
  json?: boolean;
}

/** What every command gets. Each line that goes through it is made inert. */
export interface Context extends Streams, CommonOptions {
  definition(): Promise<RelayDefinition>;
  /** Connects as `connect` does, but to a store that exists unless `create` is set. The connection is closed when the command ends. */
  relay(options?: ConnectOptions): Promise<Relay>;
  /** The command's answer: `data` under `--json`, and otherwise `lines`. */
  show(data: unknown, lines: () => readonly string[]): void;
  /** For long work. It shows on a terminal only, on one line of standard error. */
  progress(text: string): void;
}

const CLEAR_LINE = '\r\u001b[2K';

export function createContext(streams: Streams, common: CommonOptions): { context: Context; finish(): Promise<void> } {
  const { stdout, stderr } = streams;
  let definition: Promise<RelayDefinition> | undefined;
  const relays: Relay[] = [];
  const progress = (text: string): void => {
    if (stderr.isTTY) stderr.write(CLEAR_LINE + inert(text));
  };
  const context: Context = {
    ...streams,
    ...common,
    progress,
    definition: () => {
      definition ??= import('../policy/load.js').then(({ loadConfig }) => loadConfig(common.config));
      return definition;
    },
    relay: async (options) => {
      const [{ connect }, config] = await Promise.all([import('../agent/connect.js'), context.definition()]);
      const relay = await connect(config, { local: common.local, create: false, ...options });
      relays.push(relay);
      return relay;
    },
    show: (data, lines) => {
      progress('');
      stdout.write(`${common.json ? toJson(data, 2) : lines().map(inert).join('\n')}\n`);
    },
  };
  const finish = async (): Promise<void> => {
    progress('');
    await Promise.all(relays.map((relay) => relay.close()));
  };
  return { context, finish };
}
