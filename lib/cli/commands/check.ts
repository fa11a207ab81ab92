import type { Run } from '../command.js';
import { policyLines } from '../views/policy.js';

export const run: Run = async ({ definition, show }) => {
  const { policy } = await definition();
  show(policy, () => policyLines(policy));
};
