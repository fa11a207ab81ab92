import ms from 'ms';

/** Whole milliseconds. Undefined for anything but a duration with its unit, since a bare number is ambiguous. */
export function parseDuration(value: unknown): number | undefined {
  const parsed: number | undefined =
    typeof value === 'string' && /[a-z]$/i.test(value) ? ms(value as ms.StringValue) : undefined;
  return parsed !== undefined && parsed >= 0 ? Math.round(parsed) : undefined;
}
