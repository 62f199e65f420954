import fs from 'node:fs';
import path from 'node:path';
import { MemoryctlError, messageOf } from '../../core/errors.js';
import { ago } from '../../core/time.js';
import { count } from '../../core/tokens.js';
import { whyUnconfinable } from '../../evidence/confine.js';
import { realPath, tempOf } from '../../io/files.js';
import type { Host } from '../../hosts/host.js';
import { HOSTS } from '../../hosts/index.js';
import type { HostSetup, Piece, Setting, Site } from '../../hosts/setup.js';
import type { Context } from '../context.js';
import { readHookLog } from '../hook-jobs/log.js';
import { installed } from './edits.js';
import { launchOf } from './launch.js';
import { obstaclesIn, SettingsFiles, siteOf } from './site.js';

/** One piece of a host's setup. It is active if it has no problem. */
export interface PieceCheck {
  host: string;
  /** `settings` stands for a file that cannot be read, and `hook log` for what hooks could not handle. */
  piece: Piece | 'settings' | 'hook log';
  problems: string[];
}

const OPTIONS = ['--allow-exec', '--allow-network', '--filter-output'];

/** Whether each piece that `setup` installs is really active. A host that was never set up has no pieces. */
export function checkSetup(context: Context): PieceCheck[] {
  const pieces = HOSTS.flatMap((host): PieceCheck[] => {
    try {
      return host.setup ? checkHost(context, host, host.setup) : [];
    } catch (error) {
      if (!(error instanceof MemoryctlError)) throw error;
      return [{ host: host.name, piece: 'settings', problems: [error.message] }];
    }
  });
  return [...pieces, ...checkLog(context)];
}

function checkHost(context: Context, host: Host, plan: HostSetup): PieceCheck[] {
  const site = siteOf(context, host, {});
  const files = new SettingsFiles();
  const found = plan.settings(site).map((setting) => ({ setting, held: installed(files.open(setting.file), setting) }));
  if (found.every(({ setting, held }) => held === undefined || setting.piece === 'sandbox')) return [];
  const obstacles = obstaclesIn(plan, site, files);
  // Each run of setup sets the options anew, so the advice repeats those in use.
  const words = found.flatMap(({ held }) => launchOf(held).words);
  const again = ['memoryctl setup', host.name, ...OPTIONS.filter((flag) => words.includes(flag))].join(' ');
  // Without its allow rules the host only asks first, which a user may well prefer.
  const pieces = new Set(found.map(({ setting }) => setting.piece).filter((piece) => piece !== 'permissions'));
  return [...pieces].map((piece) => {
    const own = found.filter(({ setting }) => setting.piece === piece);
    const faults = new Set(own.flatMap(({ setting, held }) => faultOf(site, setting, held) ?? []));
    const executes = own.some(({ held }) => launchOf(held).words.includes('--allow-exec'));
    const refusal = executes ? trySandbox(context) : undefined;
    const problems = [
      ...[...faults].map((fault) => `${fault} Run: ${again}`),
      ...obstacles.filter((each) => each.piece === piece).map(({ problem }) => problem),
      ...(refusal ? [`The tools that execute will refuse. ${refusal}`] : []),
    ];
    return { host: host.name, piece, problems };
  });
}

/** In an empty folder, since the question is about this machine and not about where the user stands. */
function trySandbox({ env, home }: Context): string | undefined {
  let workspace: string | undefined;
  try {
    workspace = realPath(fs.mkdtempSync(path.join(tempOf(env), 'memoryctl-')));
    return whyUnconfinable({ workspace, store: home, env, network: false });
  } catch (error) {
    return messageOf(error);
  } finally {
    if (workspace) fs.rmSync(workspace, { recursive: true, force: true });
  }
}

function faultOf(site: Site, setting: Setting, held: unknown): string | undefined {
  const { file } = setting;
  if (setting.kind === 'file') return held === undefined ? `${file} is missing.` : undefined;
  if (setting.piece === 'sandbox')
    return held === undefined ? `${file} does not let the sandbox write to ${site.store}.` : undefined;
  if (held === undefined) return `${file} has nothing for memoryctl under ${setting.path.join('.')}.`;
  const { words, store } = launchOf(held);
  const gone = words.find((word) => path.isAbsolute(word) && !fs.existsSync(word));
  if (gone) return `${file} starts ${gone}, which is gone.`;
  return store === undefined || store === site.store
    ? undefined
    : `${file} names the store ${store}, but this shell uses ${site.store}.`;
}

function checkLog({ home }: Context): PieceCheck[] {
  const { file, entries } = readHookLog(home);
  return [...new Set(entries.map(({ host }) => host))].map((host) => {
    const own = entries.filter((entry) => entry.host === host);
    const last = own.at(-1) as (typeof own)[number];
    const problem = `${count(own.length, 'hook call')} did nothing in the last week. The last, ${ago(last.at, Date.now())}: ${last.reason}. Read ${file}, and delete it to clear this.`;
    return { host, piece: 'hook log', problems: [problem] };
  });
}
