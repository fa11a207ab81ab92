import { setTimeout as sleep } from 'node:timers/promises';
import { Cloud } from '../aws/cloud.js';
import type { Usage } from '../aws/meter.js';
import { drive, type Load, type Timing } from './drive.js';
import { type Entrant, enter } from './entrants.js';

export type Measured = Timing & Usage;

/** Long enough for the deletes that follow the last handlers. */
const LAST_REQUESTS_MS = 200;

export async function measureChains(entrant: Entrant, load: Load): Promise<Measured> {
  const cloud = await Cloud.start();
  const timing = await drive(
    async (work) => {
      const { carry, settle } = await enter(cloud, entrant, work);
      return { carry, settle: () => settle().then(() => sleep(LAST_REQUESTS_MS)) };
    },
    load,
    () => cloud.meter.take(),
  );
  return { ...timing, ...cloud.meter.take() };
}
