import { messageOf, RelayError } from '../../errors.js';
import { readQuality } from '../../quality/read.js';
import type { Grouping } from '../../quality/report.js';
import { driftVerdict } from '../../quality/wording.js';
import { EXIT, type Run } from '../command.js';
import { type ChainFilters, chainQuery } from '../filters.js';
import { qualityLines } from '../views/quality.js';

interface Options extends ChainFilters {
  split?: string;
  by?: Grouping;
}

function toSplit(text: string | undefined, now: number): number | undefined {
  try {
    return chainQuery({ since: text, limit: '1' }, now).since;
  } catch (error) {
    throw new RelayError('input.invalid', messageOf(error).replace('--since', '--split'));
  }
}

export const run: Run<Options> = async ({ options, relay, show, progress }) => {
  const now = Date.now();
  const query = { ...chainQuery(options, now), split: toSplit(options.split, now) };
  const onProgress = (chains: number): void => progress(`Read ${chains} chains`);
  const report = await readQuality((await relay()).session, { ...query, onProgress });
  const shown = { ...report, groups: report.groups.filter(({ by }) => by === (options.by ?? by)) };
  show(shown, () => qualityLines(shown));
  return shown.groups.some(({ drift }) => driftVerdict(drift) === 'drift') ? EXIT.no : EXIT.ok;
};
