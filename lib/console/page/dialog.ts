import { h } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { el, type View } from './el.js';
import { plainly } from './exact.js';
import { announceChange } from './live.js';
import type { Tone } from './marks.js';
import { notice } from './states.js';

export type Told = readonly [tone: Tone, message: string];

interface DialogProps {
  title: string;
  children?: View;
  onClose(): void;
}

interface ConfirmProps extends DialogProps {
  verb: string;
  danger?: boolean;
  /** Does it, and says what came of it. */
  act(submission: Event): Promise<Told>;
}

const TOLD = 'told';
const TOAST_MS = 8000;

export function tell(...told: Told): void {
  dispatchEvent(new CustomEvent(TOLD, { detail: told }));
}

/** Bad news stays until it is dismissed. */
export function Toast(): View {
  const [told, setTold] = useState<Told>();
  useEffect(() => addEventListener(TOLD, (event) => setTold((event as CustomEvent<Told>).detail)), []);
  useEffect(() => {
    const timer = told?.[0] === 'good' ? setTimeout(() => setTold(undefined), TOAST_MS) : undefined;
    return () => clearTimeout(timer);
  }, [told]);
  const dismiss = el('button.button', { onClick: () => setTold(undefined) }, 'Dismiss');
  return el('.toasts', { role: 'status' }, told && el(`.toast.${told[0]}`, el('span', plainly(told[1])), dismiss));
}

export function Dialog({ title, children, onClose }: DialogProps): View {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => ref.current?.showModal(), []);
  return el('dialog', { ref, 'aria-label': title, onClose }, el('h2', title), children);
}

/** By closing the element, which gives the focus back to where it was. */
export function closeButton(label: string): View {
  const onClick = (): void => document.querySelector('dialog')?.close();
  return el('button.button', { type: 'button', onClick }, label);
}

/** Nothing that changes the relay is one keystroke or one click away. */
export function Confirm({ verb, danger, act, children, ...dialog }: ConfirmProps): View {
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState<string>();
  async function onSubmit(event: Event): Promise<void> {
    event.preventDefault();
    if (busy) return;
    const element = (event.currentTarget as HTMLElement).closest('dialog');
    setBusy(true);
    try {
      tell(...(await act(event)));
      element?.close();
    } catch (error) {
      setFailure((error as Error).message);
      // It may have been closed meanwhile, by the person or by an update.
      if (!element?.open || !element.isConnected) tell('bad', (error as Error).message);
    }
    setBusy(false);
    announceChange();
  }
  const submit = el(
    `button.button.${danger ? 'danger' : 'primary'}`,
    { 'aria-disabled': busy },
    busy ? 'Working…' : verb,
  );
  const problem = failure && notice('bad', plainly(failure));
  return h(Dialog, dialog, el('form', { onSubmit }, children, problem, el('.controls', closeButton('Cancel'), submit)));
}
