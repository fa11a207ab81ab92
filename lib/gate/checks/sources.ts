import type { AuthoredStep } from '../../wire/delivery.js';
import type { Submission } from '../events.js';
import type { Sender } from '../sender.js';

const contents = (steps: readonly AuthoredStep[]): unknown[] => steps.map(({ content }) => content);

/** Where a grounded value may come from. Rejections are left out: an error can quote what the model made up. */
export function sourcesOf(
  { parent, envelope, history, recalled }: Submission,
  sender: Sender,
): { name: string; value: unknown }[] {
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
