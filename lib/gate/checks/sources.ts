import { type Policy, routeOf } from '../../policy/policy.js';
import type { AuthoredStep } from '../../wire/delivery.js';
import { type Call, callsOf } from '../../wire/envelope.js';
import { isPlainObject, own } from '../../wire/value.js';
import type { Submission } from '../events.js';
import type { Sender } from '../sender.js';
import { Grounds, type Source, type Subject } from './grounding.js';

/** A tool's step is `{ name, input }` or `{ name, output }`. Its name and the words of a failure show nothing. */
function evidenceIn({ kind, content }: AuthoredStep): unknown {
  if (kind === 'tool-error') return undefined;
  if (!kind.startsWith('tool-') || !isPlainObject(content)) return content;
  const { name, ...rest } = content;
  const [part = '', ...others] = Object.keys(rest);
  const isWrapped = name !== undefined && others.length === 0 && ['input', 'output'].includes(part);
  const value = isWrapped ? rest[part] : content;
  return isPlainObject(value) && value.isError === true ? undefined : value;
}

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
    { name: 'constraints', value: sender.constraints.map(({ text, rule }) => [text, rule]) },
    { name: 'results', value: results },
    { name: 'history', value: history.map(evidenceIn) },
    { name: 'memory', value: recalled.map(({ value }) => value) },
    { name: 'tool-result', value: sender.steps.filter(({ kind }) => kind === 'tool-result').map(evidenceIn) },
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
