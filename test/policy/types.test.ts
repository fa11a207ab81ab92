import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, it } from 'vitest';

const FOLDER = 'test/policy/types';
const expectations = readFileSync(`${FOLDER}/wrong.ts`, 'utf8')
  .split('\n')
  .flatMap((text, index, lines) => {
    const said = text.match(/\/\/ error: (.+)/)?.[1];
    return said ? [{ said, code: lines[index + 1]!.trim(), at: `${FOLDER}/wrong.ts(${index + 2},` }] : [];
  });

describe('the types of a config', () => {
  let errors: string[];
  beforeAll(() => {
    const tsc = ['node_modules/typescript/bin/tsc', '-p', FOLDER, '--pretty', 'false'];
    errors = spawnSync(process.execPath, tsc, { encoding: 'utf8' })
      .stdout.split(/\n(?! )/)
      .filter(Boolean);
  });

  it('compile a right program under strict, and find no error but those expected', () => {
    expect(errors.filter((error) => !expectations.some(({ at }) => error.startsWith(at)))).toEqual([]);
  });

  it.for(expectations)('refuse $code', ({ said, at }) => {
    expect(errors.filter((error) => error.startsWith(at)).join('\n')).toContain(said);
  });
});
