import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { type ErrorCode, messageOf, RelayError } from './errors.js';

/** Reads a JSON or YAML file. The decoder drops a byte-order mark, and refuses what is not UTF-8. */
export async function readDataFile(path: string, code: ErrorCode): Promise<unknown> {
  const refuse = (problem: string, cause: unknown): never => {
    throw new RelayError(code, `${path} ${problem}`, { cause });
  };
  const bytes = await readFile(path).catch((error) => refuse(`cannot be read (${error.code}). Check the path.`, error));
  let text = '';
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (error) {
    refuse('is not UTF-8 text. Save it as UTF-8.', error);
  }
  const isJson = extname(path).toLowerCase() === '.json';
  try {
    return isJson ? JSON.parse(text) : (await import('yaml')).parse(text, { merge: true });
  } catch (error) {
    return refuse(
      `is not valid ${isJson ? 'JSON' : 'YAML'}: ${messageOf(error).split('\n')[0]} Correct the file.`,
      error,
    );
  }
}
