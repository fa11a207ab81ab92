import { RelayError } from '../errors.js';

export interface Problem {
  path: string;
  /** What is wrong, then the remedy. */
  message: string;
}

export class ConfigError extends RelayError {
  readonly problems: readonly Problem[];

  constructor(problems: readonly Problem[]) {
    const count = problems.length === 1 ? 'a problem' : `${problems.length} problems`;
    const lines = problems.map(({ path, message }) => `  ${path || 'config'}: ${message}`);
    super('config.invalid', `The config has ${count}:\n${lines.join('\n')}`);
    this.problems = problems;
  }
}

export function quoted(names: readonly string[]): string {
  return names.map((name) => JSON.stringify(name)).join(', ');
}
