import { type Policy, routeOf } from '../../policy/policy.js';
import type { AuthoredStep } from '../../wire/delivery.js';
import { type Call, callsOf } from '../../wire/envelope.js';
import { own } from '../../wire/value.js';
import type { Submission } from '../events.js';
import type { Sender } from '../sender.js';
import { Grounds, type Source, type Subject } from './grounding.js';

const contents = (steps: readonly AuthoredStep[]): unknown[] => steps.map(({ content }) => content);

/** Where a grounded value may come from. Rejections are left out: an error can quote what the model made up. */
export function sourcesOf({ parent, envelope, history, recalled }: Submission, sender: Sender): Source[] {
  const results = (parent?.results ?? []).flatMap((result) => (result.status === 'done' ? [result.value] : []));
  // A starter is given nothing but the request, whose own words are the task.
  const task = envelope.kind === 'start' ? envelope.call.task : [parent?.task, parent?.questions];
  return [
    { name: 'context', value: parent?.context },
    { name: 'task', value: task },
    { name: 'facts', value: sender.facts },
    { name: 'targets', value: sender.targets === 'any' ? [] : sender.targets },
    { name: 'principal', value: [sender.principal, sender.caseId] },
    { name: 'results', value: results },
    { name: 'history', value: contents(history) },
    { name: 'memory', value: recalled.map(({ value }) => value) },
    { name: 'tool-result', value: contents(sender.steps.filter(({ kind }) => kind === 'tool-result')) },
  ];
}

export function groundsOf(policy: Policy, submission: Submission, sender: Sender): Grounds {
  const sought = (call: Call): { paths: string[]; subject: Subject } =>
    'action' in call
      ? {
          paths: own(policy.actions, call.action)?.grounded ?? [],
          subject: { root: 'params', value: call.params, target: call.target },
        }
      : {
          paths: routeOf(policy, sender.agent, call.to)?.grounded ?? [],
          subject: { root: 'context', value: call.context },
        };
  const grounds = new Grounds(sourcesOf(submission, sender));
  const calls = callsOf(submission.envelope);
  if (calls.length > 1) grounds.seekAhead(calls.map(sought));
  return grounds;
}
