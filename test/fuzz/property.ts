import fc from 'fast-check';
import { it } from 'vitest';

const isFuzzing = process.env.npm_lifecycle_event === 'fuzz';
const seconds = Number(process.env.FUZZ_SECONDS ?? 20);
const seed = Number(process.env.FUZZ_SEED ?? (isFuzzing ? Date.now() % 2 ** 31 : 7));

/** A fixed number of cases under `npm test`, and new ones for some seconds under `npm run fuzz`. A failure prints its seed. */
export function holds<Input>(
  title: string,
  runs: number,
  input: fc.Arbitrary<Input>,
  check: (input: Input) => unknown,
) {
  const bounds = isFuzzing ? { numRuns: 1e9, interruptAfterTimeLimit: seconds * 1000 } : { numRuns: runs };
  it(title, { timeout: 120_000 + seconds * 1000 }, async () => {
    let running: Promise<unknown> = Promise.resolve();
    const property = fc.asyncProperty(input, async (value) => {
      running = Promise.resolve(check(value));
      await running;
    });
    const details = await fc.check(property, { seed, ...bounds });
    // A case that the time limit cut off must not run into the next test.
    await running.catch(() => {});
    if (details.failed) {
      throw new Error(`Replay with FUZZ_SEED=${seed}. ${fc.defaultReportMessage(details)}`, {
        cause: details.errorInstance,
      });
    }
    if (isFuzzing) console.log(`${details.numRuns} cases from seed ${seed}: ${title}`);
  });
}
