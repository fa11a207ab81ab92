import { defineRelay } from 'sealed-handoff';
import { type TestRelayOptions, testRelay } from 'sealed-handoff/testing';
import { onTestFinished } from 'vitest';

/** A test relay that closes with the test. It takes a definition, or a plain config to define. */
export async function open(config: any, options?: TestRelayOptions) {
  const test = await testRelay(config.policy ? config : defineRelay(config), options);
  onTestFinished(() => test.close());
  return test as any;
}
