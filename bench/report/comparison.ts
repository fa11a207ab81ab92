import { totalOf } from '../aws/meter.js';
import type { Measured } from '../compare/chains.js';
import type { Contest, Round } from '../compare/contest.js';
import type { Figure } from '../figure.js';
import type { Bundle } from '../measure/start-up.js';
import { rounded, table, verdictOn } from './text.js';

/** One quantity for the three contenders. A target here is for ours divided by governed. */
export interface Comparison extends Pick<Figure, 'name' | 'atMost' | 'atLeast'> {
  plain?: number;
  governed: number;
  ours: number;
}

export const requestsPerHop = ({ requests, hops }: Measured): number => totalOf(requests) / hops;
const emptyPollsPerHop = ({ emptyPolls, hops }: Measured): number => totalOf(emptyPolls) / hops;
const kilobytesPerHop = ({ uploadedBytes, hops }: Measured): number => uploadedBytes / hops / 1000;
const speed = ({ hopsPerSecond }: Measured): number => hopsPerSecond;
const cpu = ({ cpuMsPerHop }: Measured): number => cpuMsPerHop;

function compare(name: string, { plain, governed, ours }: Round, of: (measured: Measured) => number): Comparison {
  return { name, plain: of(plain), governed: of(governed), ours: of(ours) };
}

export const ratioOf = ({ ours, governed }: Comparison): number => ours / governed;

type Headline = 'requests' | 'throughput4k' | 'throughput200k' | 'bytes200k' | 'idleLatency';

export function headlinesOf({ small, large, idle }: Contest): Record<Headline, Comparison> {
  return {
    requests: compare('Requests a hop, under load', small, requestsPerHop),
    throughput4k: { ...compare('Hops a second, 4 KB', small, speed), atLeast: 2 },
    throughput200k: { ...compare('Hops a second, 200 KB', large, speed), atLeast: 2 },
    bytes200k: { ...compare('kB uploaded a hop, 200 KB', large, kilobytesPerHop), atMost: 1 / 3 },
    idleLatency: { ...compare('Idle ms, send to handler', idle, ({ medianMs }) => medianMs), atMost: 1 },
  };
}

export function comparisonTable(contest: Contest, { ours, governed }: Record<'ours' | 'governed', Bundle>): string {
  const { small, large, idle } = contest;
  const comparisons: Comparison[] = [
    ...Object.values(headlinesOf(contest)),
    { name: 'Gate bundle, kB', governed: governed.bytes / 1000, ours: ours.bytes / 1000, atMost: 1 },
    { name: 'Gate bundle, ms to load', governed: governed.loadMs, ours: ours.loadMs, atMost: 1 },
    compare('Empty polls a hop, under load', small, emptyPollsPerHop),
    compare('Requests a hop, idle', idle, requestsPerHop),
    compare('CPU ms a hop, 4 KB', small, cpu),
    compare('CPU ms a hop, 200 KB', large, cpu),
  ];
  const rows = comparisons.map((row) => {
    const value = ratioOf(row);
    return [row.name, row.plain ?? '', row.governed, row.ours, value.toFixed(2), verdictOn({ ...row, value })];
  });
  return table(['', 'plain', 'governed', 'sealed-handoff', '÷ governed', 'target'], rows);
}

export function variantTable({ small, large, variants }: Contest): string {
  const beside = (peer: Measured, { ours }: Round): string =>
    `${rounded(speed(peer))} (${(speed(ours) / speed(peer)).toFixed(2)})`;
  return table(
    ['Hops a second (ours ÷ that)', '4 KB', '200 KB', 'requests a hop'],
    variants.map((peer) => [
      peer.name,
      beside(peer.small, small),
      beside(peer.large, large),
      requestsPerHop(peer.small),
    ]),
  );
}

/** Where our requests go. */
export function requestTable({ small, long, idle }: Contest): string {
  const runs = [small.ours, long, idle.ours];
  const rows = (['requests', 'emptyPolls'] as const).flatMap((kind) =>
    [...new Set(runs.flatMap((run) => Object.keys(run[kind])))]
      .sort()
      .map((name) => [
        kind === 'requests' ? name : `${name}, empty`,
        ...runs.map((run) => ((run[kind][name] ?? 0) / run.hops).toFixed(2)),
      ]),
  );
  return table(['Requests a hop', '8 hops, under load', '64 hops, 20 gates', '8 hops, idle'], rows);
}
