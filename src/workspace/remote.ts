import fs from 'node:fs';
import path from 'node:path';
import { ignoreErrors } from '../core/errors.js';
import { sha256 } from '../core/ids.js';
import { realPath } from '../io/files.js';

const REMOTE_SECTION = /^\s*\[remote "(.+)"\]([^]*?)(?=^\s*\[|(?![^]))/gim;
const URL_SETTING = /^\s*url\s*=\s*"?(.*?)"?\s*$/im;
/** These name the repository that a project was made from, which other projects share. */
const SOURCE_REMOTES = new Set(['upstream', 'template']);
/** `scheme://user:password@host:port/path`, and `user@host:path`. A host of one letter is a drive on Windows. */
const URL_FORMS = [/^[a-z][\w+.-]*:\/\/(?:.*@)?(.*?)(?::\d*)?\/(.*)$/i, /^(?:[^/]*@)?([^/\\:]{2,}):(.*)$/];

/** The hash of a repository's own remote: `origin`, else the first that is not the source of a fork or a template. */
export function readRemote(gitDir: string, folder: string): string | null {
  const config = ignoreErrors(() => fs.readFileSync(path.join(gitDir, 'config'), 'utf8')) ?? '';
  const remotes = [...config.matchAll(REMOTE_SECTION)].flatMap(([, name = '', settings = '']) => {
    const url = URL_SETTING.exec(settings)?.[1];
    return url && !SOURCE_REMOTES.has(name) ? { name, url: url.replaceAll('\\\\', '\\') } : [];
  });
  const own = remotes.find(({ name }) => name === 'origin') ?? remotes[0];
  return own ? hashRemote(own.url, folder) : null;
}

/** The same for every spelling of a remote. Credentials are dropped first. A relative path starts at `folder`. */
export function hashRemote(url: string, folder: string): string {
  const address = url.replace(/^file:\/\//i, '');
  const [, host, location] = URL_FORMS.map((form) => form.exec(address)).find(Boolean) ?? [];
  const name =
    host === undefined || location === undefined
      ? realPath(path.resolve(folder, address))
      : `${host.replace(/^(?:ssh|altssh|www)\./i, '')}/${location.replace(/^\/+|[?#].*/g, '')}`.toLowerCase();
  return sha256(name.replace(/(?:[/\\]?\.git)?[/\\]*$/, '')).slice(0, 32);
}
