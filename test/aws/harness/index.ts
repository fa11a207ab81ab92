import { afterAll } from 'vitest';
import { startMoto } from '../../support/moto.js';
import { type Deployment, deploy } from './deployment.js';

export type { Deployment } from './deployment.js';
export type { Request } from './requests.js';

/** Call it at the top of a test file. `config` is the path of a module, and by default bin/app.ts is deployed. */
export async function deployToMoto(config?: string): Promise<Deployment> {
  const moto = await startMoto();
  const deployment = await deploy(moto.endpoint, config).catch(async (error) => {
    await moto.stop();
    throw error;
  });
  afterAll(() => deployment.stop().finally(moto.stop));
  return deployment;
}
