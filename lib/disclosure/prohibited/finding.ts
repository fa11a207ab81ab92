/** A stretch of text to remove. */
export interface Finding {
  start: number;
  end: number;
  kind: string;
}

/** `key` is the name of the property that holds the text, if any. */
export type Detector = (text: string, key: string | undefined, found: Finding[]) => void;

export const MARKER_START = '[redacted:';

export function markerOf(kind: string): string {
  return `${MARKER_START}${kind}]`;
}

/** Runs a sticky or global pattern from a position. Unlike `matchAll`, this does not copy the pattern. */
export function matchFrom(pattern: RegExp, text: string, position: number): RegExpExecArray | null {
  pattern.lastIndex = position;
  return pattern.exec(text);
}

export function endOf(match: RegExpExecArray): number {
  return match.index + match[0].length;
}

/** What introduces a position: the few words before it, and the property's name if the text starts that near. */
export function leadIn(text: string, position: number, key: string | undefined, reach = 40): string {
  if (position > reach) return text.slice(position - reach, position);
  return key === undefined ? text.slice(0, position) : `${key.slice(-reach)}: ${text.slice(0, position)}`;
}
