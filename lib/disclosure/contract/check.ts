import type { Denial } from '../../policy/denial.js';
import type { Contract } from '../../policy/policy.js';
import { formatPath } from '../../wire/value.js';
import { project } from './project.js';
import { shapeOf } from './shape.js';
import { type Fault, NO_ALLOWANCES, Validation } from './validate.js';

export function invalid(root: string, fault: Fault): Denial {
  const path = formatPath([root, ...fault.path]);
  return {
    code: 'contract.invalid',
    message: `${path} must ${fault.demand}.`,
    remedy: `Correct ${path} and send it again.`,
    path,
  };
}

/** For a value that is never altered: whatever the contract does not declare is a denial. */
export function checkContract(contract: Contract, value: unknown, root: string): Denial | undefined {
  const shape = shapeOf(contract);
  const validation = new Validation(root, NO_ALLOWANCES);
  const fault = validation.faultOf(shape, value);
  if (fault) return invalid(root, fault);
  const [extra] = project(shape, value, validation, 'keep').removals;
  if (!extra) return undefined;
  const declared = [...new Set(extra.siblings.flatMap(({ properties }) => [...properties.keys()]))];
  return {
    code: 'contract.undeclared',
    message: `${formatPath(extra.publicPath.slice(0, -1))} has a field that the contract does not declare.`,
    remedy: declared.length > 0 ? `Send only these fields: ${declared.join(', ')}.` : 'Leave that field out.',
    path: formatPath(extra.publicPath),
  };
}
