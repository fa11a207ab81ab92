import { el, type View } from './el.js';

type Choice = readonly [value: string, label: View];

export function segments(
  name: string,
  choices: readonly Choice[],
  chosen: string,
  choose: (value: string) => void,
): View {
  const segment = ([value, label]: Choice): View =>
    el('button', { key: value, 'aria-pressed': value === chosen, onClick: () => choose(value) }, label);
  return el('.segments', { role: 'group', 'aria-label': name }, choices.map(segment));
}

export function dropdown(
  name: string,
  choices: readonly Choice[],
  chosen: string,
  choose: (value: string) => void,
): View {
  const onChange = ({ currentTarget }: Event): void => choose((currentTarget as HTMLSelectElement).value);
  return el(
    'select',
    { 'aria-label': name, value: chosen, onChange },
    choices.map(([value, label]) => el('option', { value }, label)),
  );
}

export function fieldOf({ currentTarget }: Event, name: string): string {
  return String(new FormData(currentTarget as HTMLFormElement).get(name) ?? '').trim();
}
