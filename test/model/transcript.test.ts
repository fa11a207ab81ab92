import { expect, it } from 'vitest';
import { stepsOf } from '../../lib/model/transcript.js';

it("carries a Date and a URL in a tool's result as text", () => {
  const output = { at: new Date(0), source: new URL('https://example.com/fees') };
  const [, result] = stepsOf([
    { type: 'call', id: '1', name: 'fees', input: {} },
    { type: 'result', id: '1', output },
  ]);
  expect(result?.content).toEqual({
    name: 'fees',
    output: { at: '1970-01-01T00:00:00.000Z', source: 'https://example.com/fees' },
  });
});

it.each([
  [{ error: 'No account A999' }, 'tool-error'],
  ['{"ok":false,"error":{"message":"No account A999"}}', 'tool-error'],
  [{ error: null, message: 'A100' }, 'tool-result'],
  [{ job: 'J1', error: 'Disk full' }, 'tool-result'],
  ['The log says "error" twice', 'tool-result'],
])('records the returned value %j as a %s', (output, kind) => {
  const steps = stepsOf([
    { type: 'call', id: '1', name: 'find', input: {} },
    { type: 'result', id: '1', output },
  ]);
  expect(steps[1]?.kind).toBe(kind);
});
