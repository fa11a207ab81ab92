import { compile } from './compile.js';
import type { RelayConfig } from './config.js';
import type { Policy } from './policy.js';

export interface RelayDefinition<Config extends RelayConfig = RelayConfig> {
  readonly policy: Policy;
  /** Never set. It carries the config's types to `connect`. */
  readonly types?: Config;
}

type KeysOf<Config, Table extends string> = Config extends { [Key in Table]: infer Entries }
  ? keyof Entries & string
  : never;

export type AgentName<Config extends RelayConfig> = keyof Config['agents'] & string;
export type ApproverName<Config extends RelayConfig> = RelayConfig extends Config
  ? string
  : KeysOf<Config, 'approvers'> | 'operator';

/** A route from or to a name that is no agent gets a type that nothing satisfies. */
type KnownRoutes<Routes, Agent> = {
  [From in keyof Routes]: From extends Agent
    ? { [To in keyof Routes[From]]: To extends Agent ? unknown : never }
    : never;
};

type Checked<Config extends RelayConfig> = RelayConfig<
  AgentName<Config>,
  ApproverName<Config>,
  KeysOf<Config, 'sections'>
> & {
  routes: KnownRoutes<Config['routes'], AgentName<Config>>;
};

/** Compiles a config, or throws a `ConfigError` that lists everything wrong with it. */
export function defineRelay<const Config extends RelayConfig>(
  config: Config & NoInfer<Checked<Config>>,
): RelayDefinition<Config> {
  return { policy: compile(config) };
}
