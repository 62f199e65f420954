import type { Environment } from '../../core/options.js';
import { findProgram } from '../../io/files.js';

export const LANGUAGES = ['shell', 'javascript', 'python'] as const;
export type Language = (typeof LANGUAGES)[number];

/**
 * `require` works beside `import` and a top-level `await`, and finds the project's packages. A fork inherits `execArgv`,
 * and would run the code again in place of its file. Node drops what waits for a full pipe when it exits.
 */
const NODE_PRELUDE = `
  import fs from 'node:fs';
  import { createRequire } from 'node:module';
  globalThis.require ??= createRequire(process.cwd() + '/');
  process.execArgv = [];
  for (const stream of [process.stdout, process.stderr]) stream._handle?.setBlocking?.(true);
  const file = process.env.FILE_CONTENT_PATH;
  if (file) globalThis.FILE_CONTENT = new TextDecoder().decode(fs.readFileSync(file));`;

/** The code runs as the real `__main__`, where unittest, pickle and multiprocessing look for what it defines. */
const PYTHON_PRELUDE = `
import os, sys
if "FILE_CONTENT_PATH" in os.environ:
    with open(os.environ["FILE_CONTENT_PATH"], encoding="utf-8-sig", errors="replace") as _file:
        FILE_CONTENT = _file.read()
exec(compile(sys.argv.pop(), "<code>", "exec"))`;

/** The words that run `code`, for `env` to start. With `file`, its text is in FILE_CONTENT. */
export function buildArgv(language: Language, code: string, file: string | undefined, env: Environment): string[] {
  const variables = file === undefined ? [] : [`FILE_CONTENT_PATH=${file}`];
  if (language === 'javascript') {
    const preload = `data:text/javascript,${encodeURIComponent(NODE_PRELUDE)}`;
    return [...variables, process.execPath, '--import', preload, `--eval=${code}`];
  }
  if (language === 'python') return [...variables, 'python3', '-u', '-c', PYTHON_PRELUDE, code];
  const prelude = file === undefined ? '' : 'FILE_CONTENT=$(cat -- "$FILE_CONTENT_PATH"); ';
  return [...variables, findProgram('bash', env) ? 'bash' : 'sh', '-c', '--', prelude + code];
}

/** The command to record. Shell code is recorded unchanged, so that it matches the same command run elsewhere. */
export function formatCommand(language: Language, code: string, file: string | undefined): string {
  if (language === 'shell' && file === undefined) return code;
  const program = { shell: 'sh', javascript: 'node', python: 'python3' }[language];
  return `${[program, '-', file].filter(Boolean).join(' ')} <<'CODE'\n${code}\nCODE`;
}
