import { canonical, sha256 } from './digest.js';

const NAME = '[A-Za-z][A-Za-z0-9_-]{0,63}';
const CHAIN = `${NAME}-[0-9a-f]{24}`;

/** Agents, approvers, memory segments and stores: their names become parts of keys and queue names. */
export const NAME_PATTERN: RegExp = new RegExp(`^${NAME}$`);
/** Capabilities, actions, labels and constraint ids. */
export const WORD_PATTERN: RegExp = /^[A-Za-z0-9][\w.:-]{0,63}$/;
export const CHAIN_PATTERN: RegExp = new RegExp(`^${CHAIN}$`);
/** Runs and holds are numbered within their chain. */
export const WORK_PATTERN: RegExp = new RegExp(`^${CHAIN}\\.(0|[1-9]\\d{0,8})$`);

/** The sender of operators' commands, and the author of the gate's own decisions. No agent may take these names. */
export const OPERATOR = 'operator';
export const GATE = 'gate';

/** The id names its starter, so the gate can tell who may open the chain without reading any content. */
export function chainId(relay: string, starter: string, requestId: string): string {
  return `${starter}-${sha256(canonical([relay, starter, requestId])).slice(0, 24)}`;
}

export function starterOf(chain: string): string {
  return chain.slice(0, chain.lastIndexOf('-'));
}

/** Number 0 is the start. */
export function workId(chain: string, number: number): string {
  return `${chain}.${number}`;
}

export function chainOf(work: string): string {
  return work.slice(0, work.lastIndexOf('.'));
}

export function numberOf(work: string): number {
  return Number(work.slice(work.lastIndexOf('.') + 1));
}

/** Who set a constraint that the policy states. It is no valid name, because an agent may be called `policy`. */
export const POLICY_AUTHOR = 'the policy';
