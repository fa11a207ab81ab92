import { join } from 'node:path';
import { expect, it } from 'vitest';
import { cli } from '../support/cli.js';
import { scratchFolder } from '../support/scratch-folder.js';

const DESK = `
name: desk
agents:
  intake: { purpose: "Open\\e[2J cases", starts: true }
  clerk: { purpose: Answer, can: [refund] }
routes:
  intake:
    clerk: { context: { type: object, properties: { question: { type: string } } } }
actions:
  refund: { params: { type: object }, approval: none, performedBy: clerk }
`;

function check(yaml: string, ...flags: string[]) {
  return cli(['check', '--config', join(scratchFolder({ 'relay.yaml': yaml }), 'relay.yaml'), ...flags]);
}

it('summarises a valid config, and points out an action that nobody approves', async () => {
  const { code, stdout } = await check(DESK);
  const { digest } = (await check(DESK, '--json')).json();

  expect(code).toBe(0);
  expect(stdout).toContain(`The relay "desk" is valid · policy ${digest.slice(0, 12)}`);
  expect(stdout).toMatch(/intake → clerk +context question/);
  expect(stdout).toMatch(/refund +performed by clerk · no approval/);
  expect(stdout).toContain('Open\\u001b[2J cases');
});

it('lists every problem at once, each with its path', async () => {
  const broken = DESK.replace('performedBy: clerk', 'performedBy: clark').replace('can:', 'cann:');
  const { code, stderr } = await check(broken);

  expect(code).toBe(1);
  expect(stderr).toMatch(/^ {2}agents\.clerk\.cann: Unknown key/m);
  expect(stderr).toMatch(/^ {2}actions\.refund\.performedBy: "clark" is not a declared agent/m);
});

it('points to init where there is no config', async () => {
  expect(await cli(['check'])).toMatchObject({ code: 2, stderr: expect.stringContaining('sealed-handoff init') });
});
