import { isPlainObject } from '../wire/value.js';

/** What a config declares, read before it is validated, so that wrong names are reported with everything else. */
export interface Names {
  agents: string[];
  approvers: string[];
  actions: string[];
  sections: string[];
  capabilities: string[];
  /** Agents that no chain can get to. */
  unreachable: string[];
}

const table = (value: unknown): Record<string, unknown> => (isPlainObject(value) ? value : {});
const words = (value: unknown): string[] =>
  Array.isArray(value) ? value.filter((item) => typeof item === 'string') : [];

export function namesIn(config: unknown): Names {
  const { agents, approvers, actions, sections, routes, blocked } = table(config);
  const entries = Object.entries(table(agents));

  const reached = new Set(entries.filter(([, agent]) => table(agent).starts).map(([name]) => name));
  for (const from of reached) for (const to of Object.keys(table(table(routes)[from]))) reached.add(to);
  for (const action of Object.values(table(actions))) reached.add(String(table(action).performedBy));

  const granted = entries.flatMap(([, agent]) => words(table(agent).can));
  return {
    agents: entries.map(([name]) => name),
    approvers: Object.keys(table(approvers)),
    actions: Object.keys(table(actions)),
    sections: Object.keys(table(sections)),
    capabilities: [...new Set([...granted, ...Object.keys(table(actions)), ...words(blocked)])].sort(),
    unreachable: entries.map(([name]) => name).filter((name) => !reached.has(name)),
  };
}
