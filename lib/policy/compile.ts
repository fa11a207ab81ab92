import type * as z from 'zod';
import { canonical, sha256 } from '../wire/digest.js';
import { formatPath, type Path } from '../wire/value.js';
import { flowProblems } from './flows.js';
import { namesIn } from './names.js';
import type { Policy } from './policy.js';
import { ConfigError, type Problem } from './problems.js';
import { configSchema } from './schema.js';

function toProblems(issue: z.core.$ZodIssue): Problem[] {
  const path = issue.path as Path;
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key) => ({ path: formatPath([...path, key]), message: issue.message }));
  }
  if (issue.code === 'invalid_type' && issue.message.startsWith('Invalid input')) {
    const expected = issue.expected === 'record' ? 'object' : issue.expected;
    const problem = issue.input === undefined ? 'This is missing.' : 'This has the wrong type.';
    return [{ path: formatPath(path), message: `${problem} Give a value of type ${expected}.` }];
  }
  return [{ path: formatPath(path), message: issue.message }];
}

/** Compiles a config of unknown shape to plain JSON with a digest, or lists everything wrong with it. */
export function compile(config: unknown): Policy {
  const names = namesIn(config);
  const parsed = configSchema(names).safeParse(config, { reportInput: true });
  const problems: Problem[] = [
    ...(parsed.error?.issues.flatMap(toProblems) ?? []),
    ...names.unreachable.map((agent) => ({
      path: formatPath(['agents', agent]),
      message: 'No chain can reach this agent. Give it a route, "starts" or an action to perform, or remove it.',
    })),
  ];
  if (!parsed.success) throw new ConfigError(problems);

  const body: Omit<Policy, 'digest'> = JSON.parse(JSON.stringify({ format: 1, ...parsed.data }));
  const policy: Policy = { ...body, digest: sha256(canonical(body)) };
  problems.push(...flowProblems(policy));
  if (Object.keys(policy.agents).length === 0)
    problems.push({ path: 'agents', message: 'There is no agent. Add one that starts chains.' });
  if (problems.length > 0) throw new ConfigError(problems);
  return policy;
}
