/** Finds the edits of a file in all the checkouts of a project, by its path from the top of each. */
import path from 'node:path';
import type { Context } from '../context/context.js';
import { realPath } from '../io/files.js';
import { findPlace, findThreadPlace, listCheckouts, type Checkout } from '../projects/checkouts.js';
import { listEditsNaming, type EditRow } from '../store/edits.js';
import { threadByKey } from '../store/threads.js';

export interface FileEdits {
  /** From the top of the project, with forward slashes; absolute if it lies outside. */
  file: string;
  /** Each with only the matching `files`, written in the same way. */
  edits: EditRow[];
  /** The other edited paths that end in the same name. */
  namesakes: string[];
}

const WINDOWS_PATH = /^(?:[a-z]:[/\\]|\\\\)/i;

/** `name` is a file or a folder, which need not exist any more. */
export function findFileEdits(context: Context, name: string): FileEdits {
  const { store } = context;
  const checkouts = listCheckouts(context);
  const given = path.resolve(context.cwd, name);
  const file = toProjectPath(checkouts, path.join(realPath(path.dirname(given)), path.basename(given)));
  const base = path.posix.basename(file);
  const isWanted = (each: string): boolean =>
    file === '' ? !path.isAbsolute(each) : `${each}/`.startsWith(`${file}/`);
  const locators = new Map<number, (file: string) => string>();
  const [seen, namesakes] = [new Set<number>(), new Set<string>()];
  const edits = listEditsNaming(store, context.workspace, base).flatMap((edit) => {
    if (seen.has(edit.key)) return [];
    seen.add(edit.key);
    const locate =
      locators.get(edit.thread) ?? makeLocator(checkouts, threadByKey(store, edit.thread).cwd ?? context.cwd);
    locators.set(edit.thread, locate);
    const located = edit.files.map(locate);
    for (const each of located) if (path.posix.basename(each) === base) namesakes.add(each);
    const files = located.filter((each, at) => isWanted(each) || edit.files[at] === given);
    return files.length > 0 ? { ...edit, files } : [];
  });
  return { file, edits, namesakes: [...namesakes].filter((each) => each !== file) };
}

/** Turns a path as a thread's agent wrote it into the project's path. */
function makeLocator(checkouts: Checkout[], cwd: string): (file: string) => string {
  // A thread that was imported from another platform has that platform's paths.
  const isForeign = process.platform !== 'win32' && WINDOWS_PATH.test(cwd);
  const normalise = (file: string): string =>
    isForeign ? file.replace(WINDOWS_PATH, '/$&').replaceAll('\\', '/') : file;
  const folder = normalise(cwd);
  const own = findThreadPlace(checkouts, folder) ?? { folder, owner: undefined };
  const all = [...checkouts, own];
  return (file) => toProjectPath(all, path.resolve(folder, normalise(file)));
}

function toProjectPath(checkouts: Checkout[], file: string): string {
  return (findPlace(checkouts, file)?.relative ?? file).replaceAll(path.sep, '/');
}
