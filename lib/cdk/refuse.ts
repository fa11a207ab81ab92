import type { IConstruct } from 'constructs';
import { RelayError } from '../errors.js';

export function refuse(scope: IConstruct, problem: string): never {
  throw new RelayError('config.invalid', `${scope.node.path}: ${problem}`);
}
