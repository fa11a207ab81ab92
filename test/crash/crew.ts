import { type ChildProcess, fork } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const beside = (path: string) => fileURLToPath(new URL(path, import.meta.url));

/** The processes of one relay. Each that is killed is replaced at once. */
export class Crew {
  readonly kills: Record<string, number> = {};
  /** Processes that ended without being killed. */
  readonly deaths: string[] = [];
  private readonly members = new Map<ChildProcess, { role: string; ready: boolean }>();

  private constructor(private readonly launch: (role: string) => ChildProcess) {}

  /** The member is bundled first, so that a successor starts quickly. */
  static async hire(folder: string, args: string[], environmentOf: (role: string) => object): Promise<Crew> {
    const outfile = join(folder, 'member.mjs');
    symlinkSync(beside('../../node_modules'), join(folder, 'node_modules'), 'junction');
    await build({
      entryPoints: { member: beside('member.ts') },
      outdir: folder,
      outExtension: { '.js': '.mjs' },
      tsconfig: beside('../../tsconfig.json'),
      ...{ bundle: true, splitting: true, platform: 'node', format: 'esm', packages: 'external' },
    });
    return new Crew((role) =>
      fork(outfile, [role, ...args], { execArgv: [], env: { ...process.env, ...environmentOf(role) } }),
    );
  }

  add(role: string): void {
    const child = this.launch(role);
    const member = { role, ready: false };
    this.members.set(child, member);
    child.once('message', () => Object.assign(member, { ready: true }));
    child.once('exit', (code, signal) => this.members.delete(child) && this.deaths.push(`${role}: ${code ?? signal}`));
  }

  killOne(): void {
    const ready = [...this.members].filter(([, member]) => member.ready);
    if (ready.length === 0) return;
    const [child, { role }] = ready[randomInt(ready.length)]!;
    this.members.delete(child);
    child.kill('SIGKILL');
    this.kills[role] = (this.kills[role] ?? 0) + 1;
    this.add(role);
  }

  async dismiss(): Promise<void> {
    const children = [...this.members.keys()];
    this.members.clear();
    await Promise.all(children.map((child) => child.kill('SIGKILL') && once(child, 'exit')));
  }
}
