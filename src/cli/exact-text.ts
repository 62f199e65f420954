import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import { UsageError } from '../core/errors.js';

const REPLACEMENT = '\ufffd';

/**
 * Node replaces the bytes of an argument or a variable that are not UTF-8, so a command would get other text than it
 * was given: `rm` might remove another file.
 */
export function refuseAlteredText(argv: string[]): void {
  const argument = findAltered(argv, 'cmdline');
  const variables = Object.entries(process.env).map(([name, value]) => `${name}=${value}`);
  const variable = findAltered(variables, 'environ')?.split('=', 1)[0];
  if (argument === undefined && variable === undefined) return;
  const what = argument === undefined ? `The variable ${variable}` : `The argument ${JSON.stringify(argument)}`;
  throw new UsageError(
    `${what} is not UTF-8, and Node cannot pass it on unchanged. Nothing was run. Use a pipe instead: <command> 2>&1 | memoryctl filter`,
  );
}

/** Only Linux shows the original bytes. Without them, a replacement character counts as an alteration. */
function findAltered(texts: string[], list: 'cmdline' | 'environ'): string | undefined {
  const suspects = texts.filter((text) => text.includes(REPLACEMENT));
  if (suspects.length === 0 || process.platform === 'win32') return undefined;
  const file = `/proc/self/${list}`;
  if (!fs.existsSync(file)) return suspects[0];
  const originals = fs.readFileSync(file, 'latin1').split('\0');
  const altered = originals.map((text) => Buffer.from(text, 'latin1')).filter((bytes) => !isUtf8(bytes));
  return suspects.find((text) => altered.some((bytes) => bytes.toString() === text));
}
