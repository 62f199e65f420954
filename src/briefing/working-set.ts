import type { Positioned } from '../store/history.js';
import type { Quoter } from './quoter.js';
import { listPlanFiles } from './turns.js';

/** The files and names that the agent worked with, newest first. Each is only in the first list that it belongs to. */
export interface WorkingSet {
  edited: string[];
  read: string[];
  /** Identifiers and file names that it searched for, or gave to a command. */
  searched: string[];
  /** Those that it only wrote about. */
  mentioned: string[];
}

/** Names are taken from this much of the latest commands, and of the latest messages. Older ones would not be shown. */
const READ_CHARACTERS = 16_000;
const MAX_COMMAND_CHARACTERS = 600;
const EXTENSIONS =
  'go|[cm]?[jt]sx?|py|rs|rb|java|kt|swift|[ch](?:pp)?|cc|cs|php|exs?|scala|lua|zig|dart|vue|svelte|s?css|html|sql|proto|tf|sh|md|json|toml|ya?ml';
const FILE = new RegExp(
  `(?<![\\w./*@:$~-])(?:[~.]{0,2}/)?(?:[\\w.@-]+/){0,20}\\w[\\w.-]*\\.(?:${EXTENSIONS})(?![\\w/])`,
  'g',
);
/** camelCase, PascalCase with two humps, or snake_case: plain words are too common to be worth remembering. */
const IDENTIFIER =
  /(?<![\w/-])(?=\w{6,80}\b)[A-Za-z][A-Za-z0-9]*?(?:[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|[a-z0-9]_[A-Za-z0-9])\w*(?![\w/-]|\.[a-z]{1,4}\b)/g;
const READS_FILES = /(?:^|[;&|]\s*)(?:cat|sed|head|tail|nl|bat|less|awk|wc|Get-Content)\s/;
const SCRATCH_FILE = /^(?:\/private)?\/(?:tmp|var\/folders)\//;

export function findWorkingSet(history: Positioned[], quoter: Quoter): WorkingSet {
  const newSet = (): Set<string> => new Set();
  const lists = { edited: newSet(), read: newSet(), searched: newSet(), mentioned: newSet() };
  const planFiles = listPlanFiles(history);
  const addFiles = (list: Set<string>, files: string[] = []): void => {
    for (const file of files.filter((each) => !planFiles.has(each))) {
      const { text } = quoter.quote(file);
      if (!SCRATCH_FILE.test(text)) list.add(text);
    }
  };
  const read = new Map<Set<string>, number>();
  const addNames = (files: Set<string>, names: Set<string>, source: string): void => {
    const before = read.get(names) ?? 0;
    if (before >= READ_CHARACTERS) return;
    read.set(names, before + source.length);
    const text = quoter
      .quote(source)
      .text.slice(0, READ_CHARACTERS)
      .replace(/```[^]*?```|\]\([^)\s]*\)|\\[bswd]/g, ' ');
    for (const file of text.match(FILE) ?? []) if (!SCRATCH_FILE.test(file)) files.add(file);
    // In prose, only a code span tells an identifier from a product's name.
    const code = names === lists.mentioned ? (text.match(/`[^`\n]+`/g) ?? []).join(' ') : text;
    for (const name of code.match(IDENTIFIER) ?? []) names.add(name);
  };
  for (const { record } of history.toReversed()) {
    if (record.type === 'command') {
      const { command } = record;
      if (command.length > MAX_COMMAND_CHARACTERS || command.includes('<<')) continue;
      addNames(READS_FILES.test(command) ? lists.read : lists.searched, lists.searched, command);
    } else if (record.type === 'message' && record.role === 'assistant') {
      addNames(lists.mentioned, lists.mentioned, record.text);
    } else if (record.type === 'note' && record.kind === 'search') {
      addNames(lists.searched, lists.searched, [record.text, ...(record.files ?? [])].join(' '));
    } else if (record.type === 'note' && (record.kind === 'edit' || record.kind === 'read')) {
      addFiles(record.kind === 'edit' ? lists.edited : lists.read, record.files);
    }
  }
  const seen = new Set<string>();
  const takeNew = (names: Set<string>): string[] => {
    const fresh = [...names].filter((name) => !seen.has(name.replace(/^\.\//, '')));
    // A file is often named by the end of its path.
    for (const steps of fresh.map((name) => name.split('/')))
      steps.forEach((_, from) => seen.add(steps.slice(from).join('/')));
    return fresh;
  };
  return {
    edited: takeNew(lists.edited),
    read: takeNew(lists.read),
    searched: takeNew(lists.searched),
    mentioned: takeNew(lists.mentioned),
  };
}

export function fileName(file: string): string {
  return file.slice(Math.max(file.lastIndexOf('/'), file.lastIndexOf('\\')) + 1);
}
