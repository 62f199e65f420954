import fs from 'node:fs';
import { parseFilterConfig } from '../../src/filters/config.js';
import { filterOutput, type Filtered, type FilterOptions } from '../../src/filters/filter.js';
import { sampleOutput } from '../../src/filters/sample.js';

export interface Fixture {
  name: string;
  output: Buffer;
  command: string;
  exitCode: number;
  anchors: string[];
}

const FOLDER = new URL('../../fixtures/outputs/', import.meta.url);

export const FIXTURES: Fixture[] = fs
  .readdirSync(FOLDER)
  .filter((name) => !name.endsWith('.md'))
  .map((name) => ({
    ...JSON.parse(fs.readFileSync(new URL(`${name}/case.json`, FOLDER), 'utf8')),
    name,
    output: fs.readFileSync(new URL(`${name}/output.txt`, FOLDER)),
  }));

export function fixture(name: string): Fixture {
  const found = FIXTURES.find((each) => each.name === name);
  if (!found) throw new Error(`No fixture ${name}`);
  return found;
}

/** Filters an output of a failed command, unless told otherwise. `settings` is the config's `filters` table. */
export function filtered(
  output: string | Buffer,
  { settings, ...options }: Partial<FilterOptions> & { settings?: unknown } = {},
): Filtered {
  const config = parseFilterConfig(settings, 'config.toml');
  return filterOutput(sampleOutput(output, { focus: options.focus, config }), { exitCode: 1, ...options, config });
}

export function lines(amount: number, line: (index: number) => string): string {
  return Array.from({ length: amount }, (_, index) => `${line(index)}\n`).join('');
}

export function routine(amount: number): string {
  return lines(amount, (index) => `copied block ${index} to the mirror`);
}

/** A different word for each number, without digits. */
export function word(index: number): string {
  return `w${String(index).replace(/\d/g, (digit) => 'bcdfghjklm'[Number(digit)] ?? '')}`;
}
