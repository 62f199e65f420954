import fs from 'node:fs';
import path from 'node:path';
import type { Environment } from '../core/options.js';
import { realPath } from '../io/files.js';

/** Folders of links that last only as long as one shell, one install or one boot. */
const SHORT_LIVED = /fnm_multishells|[/\\]node_modules[/\\]|^\/run\/user\//;

/**
 * A path to this Node that an upgrade will not remove. A package manager installs each version in a folder of its own,
 * deletes the old one, and moves a link. Where there is no such link, `node` itself is the answer.
 */
export function findStableNode(node: string, env: Environment): string {
  const real = realPath(node);
  if (real !== node || !/\d/.test(real)) return node;
  const folders = (env.PATH ?? env.Path ?? '').split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  const links = [
    ...folders.map((folder) => path.join(folder, path.basename(real))),
    // These need not be on the PATH: Homebrew's link for a formula, and a snap's current revision.
    real.replace(/\/Cellar\/([^/]+)\/[^/]+\//, '/opt/$1/'),
    real.replace(/^(\/snap\/[^/]+)\/\d+\//, '$1/current/'),
  ];
  const isStable = (link: string): boolean =>
    link !== real && !SHORT_LIVED.test(link) && fs.existsSync(link) && realPath(link) === real;
  return links.find(isStable) ?? node;
}
