// tsx test/crash/kills.ts [chains]
import '../support/offline.js';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect } from 'sealed-handoff';
import desk from './desk.js';
import { endure } from './ordeal.js';

const folder = mkdtempSync(join(tmpdir(), 'sealed-handoff-crash-'));
const local = join(folder, 'desk.db');
const relay = await connect(desk, { local, gate: false });
console.log(`Killing processes at random. If a check fails, the store stays in ${folder}.`);
const chains = Number(process.argv[2] ?? 2000);
const summary = await endure({ folder, local, chains, killEveryMs: 500, operator: relay, starter: relay });
await relay.close();
rmSync(folder, { recursive: true });
console.log(`None lost and none doubled, in ${Math.round(process.uptime())} s:`, summary);
