import { groupBy, hanging, shortDigest } from '../../display/layout.js';
import { diffPolicies } from '../../rollout/diff.js';
import { EXIT, type Run } from '../command.js';
import { policyFinder } from '../deployment.js';

const HEADINGS = { widens: 'Allows more', narrows: 'Allows less', changes: 'Otherwise changed' } as const;
const ORDER: readonly string[] = Object.keys(HEADINGS);

export const run: Run = async (context) => {
  const find = policyFinder(context);
  const [before, after] = [await find(context.args[0] ?? 'deployed'), await find(context.args[1])];
  const changes = diffPolicies(before, after);
  const sorted = changes.toSorted((a, b) => ORDER.indexOf(a.effect) - ORDER.indexOf(b.effect));
  context.show({ before: before.digest, after: after.digest, changes }, () => [
    `${shortDigest(before.digest)} → ${shortDigest(after.digest)}${changes.length > 0 ? '' : ': nobody gains or loses anything.'}`,
    ...groupBy(sorted, ({ effect }) => effect).flatMap((group) => [
      '',
      HEADINGS[group[0].effect],
      ...group.flatMap(({ text, path }) => hanging('  -', [`${text} [${path}]`], 5)),
    ]),
  ]);
  return changes.length > 0 ? EXIT.no : EXIT.ok;
};
