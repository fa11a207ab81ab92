import ms from 'ms';
import * as z from 'zod';
import { contractProblems } from '../disclosure/index.js';
import { NAME_PATTERN, WORD_PATTERN } from '../wire/ids.js';
import { toContract } from './contract.js';
import type { Contract } from './policy.js';
import { quoted } from './problems.js';
import { ruleProblem } from './rules.js';

// The kinds of field that a config is made of. Each one words its own problem and remedy.

export function strict<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `Unknown key. Remove it, or use one of: ${Object.keys(shape).join(', ')}.`
        : undefined,
  });
}

export function known(what: string, names: readonly string[]): z.ZodString {
  const choice = names.length > 0 ? `Declare it, or use one of: ${quoted(names)}.` : 'Declare it first.';
  return z.string().refine((name) => names.includes(name), {
    error: ({ input }) => `${JSON.stringify(input)} is not a declared ${what}. ${choice}`,
  });
}

/** A record whose keys are checked without hiding the problems of their values. */
export function table<Value extends z.ZodType>(key: z.ZodString, value: Value): z.ZodRecord<z.ZodString, Value> {
  return z.record(z.string(), value).superRefine(
    (entries, context) => {
      for (const entry of Object.keys(entries)) {
        for (const { message } of key.safeParse(entry).error?.issues ?? [])
          context.addIssue({ code: 'custom', path: [entry], message });
      }
    },
    { when: ({ value: entries }) => typeof entries === 'object' && entries !== null },
  );
}

/** Sorted and without repeats, so that the order of a list does not change the digest. */
export function set(item: z.ZodString): z.ZodType<string[]> {
  return z.array(item).transform((items) => [...new Set(items)].sort());
}

/** Chooses a schema by looking at the value, which gives clearer problems than a union's. */
export function either<Output>(choose: (value: unknown) => z.ZodType<Output>): z.ZodType<Output> {
  return z.unknown().transform((value, context) => {
    const result = choose(value).safeParse(value, { reportInput: true });
    for (const issue of result.error?.issues ?? []) context.issues.push(issue as z.core.$ZodRawIssue);
    return result.data as Output;
  });
}

export const name: z.ZodString = z
  .string()
  .regex(
    NAME_PATTERN,
    'This name becomes part of keys and queue names. Use up to 64 ASCII letters, digits, "-" or "_", starting with a letter.',
  );

export const word: z.ZodString = z
  .string()
  .regex(WORD_PATTERN, 'Use up to 64 ASCII letters, digits, ".", ":", "-" or "_". There are no wildcards.');

export const text: z.ZodString = z.string().min(1, 'This is empty. Write a sentence.');

export function duration(longest: ms.StringValue, shortestMs = 1): z.ZodType<number> {
  const error = `Give a duration with a unit, such as "30s", "24h" or "7d", of at most ${longest}.`;
  return z
    .string({ error })
    .transform((value) => (/[a-z]$/i.test(value) ? Math.round(ms(value as ms.StringValue)) : Number.NaN))
    .refine((value) => value >= shortestMs && value <= ms(longest), { error });
}

export function rule(gives: 'bool' | 'number' = 'bool'): z.ZodString {
  return z.string().superRefine((source, context) => {
    const problem = ruleProblem(source, 'policy', gives);
    const remedy = 'Write CEL over params, target, context, confidence, facts and now.';
    if (problem) context.addIssue({ code: 'custom', message: `This rule ${problem}. ${remedy}` });
  });
}

export const contract: z.ZodType<Contract> = z.unknown().transform((config, context) => {
  const converted = toContract(config);
  const problems = converted.problems.length > 0 ? converted.problems : contractProblems(converted.contract);
  for (const { path, problem } of problems) context.addIssue({ code: 'custom', path: [...path], message: problem });
  return converted.contract;
});
