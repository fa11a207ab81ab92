import { scrub } from '../../lib/disclosure/prohibited/index.js';
import { filesOf, speedInputs } from './corpus.js';
import { fake } from './fakes.js';
import { HELD_OUT } from './held-out.js';
import { PRESIDIO } from './presidio.js';
import { type LabelledSet, score } from './score.js';

const DEFAULTS = { emails: false, phones: false, ibans: false, patterns: {} };
/** No detector was tuned on these. */
const UNSEEN_PACKAGES = ['jose', 'vite', 'vitest', 'yaml', 'commander', 'libsql', 'fast-check', '@types/aws-lambda'];
const showMistakes = process.argv.includes('--mistakes');

const share = (part: number, whole: number): string =>
  whole === 0 ? '' : `${Math.round((100 * part) / whole)}% (${part}/${whole})`;

function printAccuracy(title: string, set: LabelledSet): void {
  const { scores, mistakes } = score(set);
  console.log(
    `\n${title}, with ${set.harmless?.length} harmless samples\n\n| kind | precision | recall |\n|---|---|---|`,
  );
  const rows = [...scores].sort(([a], [b]) => Number(a === 'all') - Number(b === 'all'));
  for (const [kind, row] of rows) {
    console.log(`| ${kind} | ${share(row.right, row.redactions)} | ${share(row.removed, row.labelled)} |`);
  }
  if (showMistakes) console.log(mistakes.join('\n'));
}

function printFalseAlarms(): void {
  const files = filesOf(UNSEEN_PACKAGES, /\.(?:[cm]?js|ts|md)$/);
  const changed = files.flatMap((file) => scrub(file, [], DEFAULTS).value.match(/.{0,60}\[redacted:.{0,40}/g) ?? []);
  const megabytes = files.reduce((sum, file) => sum + Buffer.byteLength(file), 0) / 1e6;
  console.log(`\nPublished source code and its docs: ${changed.length} redactions in ${megabytes.toFixed(1)} MB`);
  if (showMistakes) console.log(changed.join('\n'));

  for (const length of [13, 16, 19]) {
    const ids = Array.from({ length: 20_000 }, () => fake(length, 'digits'));
    const taken = scrub(ids, [], DEFAULTS).withheld.length;
    console.log(
      `Unlabelled random ${length}-digit numbers taken for cards: ${((100 * taken) / ids.length).toFixed(1)}%`,
    );
  }
}

function medianMs(work: () => void): number {
  const times = Array.from({ length: 11 }, () => {
    const started = performance.now();
    work();
    return performance.now() - started;
  });
  return times.sort((a, b) => a - b)[5] ?? Number.NaN;
}

function printSpeed(): void {
  const policies = [
    DEFAULTS,
    { ...DEFAULTS, emails: true, phones: true, ibans: true },
    { ...DEFAULTS, patterns: { badge: '\\b[A-Z]{3}-\\d{5}' } },
  ];
  console.log('\n| MB/s | defaults | with emails, phones and IBANs | with one pattern |\n|---|---|---|---|');
  for (const [name, text] of Object.entries(speedInputs())) {
    const speeds = policies.map((policy) => Buffer.byteLength(text) / 1000 / medianMs(() => scrub(text, [], policy)));
    console.log(`| ${name} | ${speeds.map(Math.round).join(' | ')} |`);
  }
  const params = { account: 'A100', cents: 3500, note: 'Please reverse the fee from last week' };
  const thousand = medianMs(() => {
    for (let count = 0; count < 1000; count++) scrub(params, ['params'], DEFAULTS);
  });
  console.log(`\nAn object of three fields: ${thousand.toFixed(1)} µs`);
}

printAccuracy('Model-labelled held-out set', HELD_OUT);
printAccuracy("Presidio's test inputs", PRESIDIO);
printFalseAlarms();
printSpeed();
