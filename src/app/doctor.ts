import { requireDurable, type Context } from '../context/context.js';
import { readHookLog } from '../context/hook-log.js';
import { errorCode } from '../core/errors.js';
import { count } from '../core/tokens.js';
import { UnknownLayoutError } from '../hosts/host.js';
import { HOSTS } from '../hosts/index.js';
import { checkConfig, checkFiles, checkModel, checkStore, type Finding } from '../maintenance/checks.js';
import { rebuildIndexes } from '../maintenance/repair.js';
import type { Diagnosis, DoctorOptions } from '../maintenance/types.js';
import { checkSetup } from '../setup/check.js';
import { discoverAll } from '../threads/discover.js';

const CHECKS: ((context: Context) => Finding[] | Promise<Finding[]>)[] = [
  checkStore,
  checkFiles,
  checkConfig,
  checkModel,
  checkTranscripts,
  checkHostSetup,
];
/** One repair can reveal another problem: a damaged original after the database, then a gap in the index. */
const MAX_REPAIR_ROUNDS = 3;

/** Checks everything. It imports nothing, and without `repair` it changes nothing. */
export async function doctor(context: Context, { repair, rebuild }: DoctorOptions): Promise<Diagnosis> {
  const repaired: string[] = [];
  let findings = await checkAll(context);
  if (rebuild && !findings.some(isAboutDatabase)) {
    requireDurable(context);
    repaired.push(await rebuildIndexes(context));
    findings = await checkAll(context);
  }
  const tried = new Set<string>();
  for (let round = 0; (repair || rebuild) && round < MAX_REPAIR_ROUNDS; round++) {
    const before = tried.size;
    for (const each of findings) {
      if (!('problem' in each) || !each.repair || tried.has(each.problem)) continue;
      tried.add(each.problem);
      repaired.push(await each.repair());
    }
    if (tried.size === before) break;
    findings = await checkAll(context);
  }
  const problems = findings.flatMap((each) =>
    'problem' in each ? { area: each.area, problem: each.problem, fix: each.fix } : [],
  );
  const notes = findings.filter((each) => 'note' in each);
  return { ok: problems.length === 0, problems, notes, repaired: repaired.filter(Boolean) };
}

async function checkAll(context: Context): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const check of CHECKS) {
    try {
      findings.push(...(await check(context)));
    } catch (error) {
      // A check that needs the store is skipped until the database is repaired.
      if (!findings.some(isAboutDatabase)) throw error;
    }
  }
  return findings;
}

function isAboutDatabase(finding: Finding): boolean {
  return 'problem' in finding && finding.area === 'database';
}

function checkTranscripts(context: Context): Finding[] {
  const findings: Finding[] = [];
  const transcripts = discoverAll(context, (problem, error) =>
    findings.push({ area: 'hosts', problem, fix: suggestListingFix(error) }),
  );
  const found = HOSTS.flatMap(({ name, title }) => {
    const own = transcripts.filter((each) => each.host === name).length;
    return own > 0 ? `${count(own, 'transcript')} of ${title}` : [];
  });
  const { file, entries } = readHookLog(context.home, 'skipped');
  if (entries.length > 0)
    findings.push({
      area: 'hosts',
      note: `imports skipped ${count(entries.length, 'line')} in the last week; see ${file}`,
    });
  return [...findings, { area: 'hosts', note: found.join(', ') || 'no transcripts found' }];
}

function suggestListingFix(error: unknown): string {
  if (['EACCES', 'EPERM'].includes(errorCode(error))) return 'Give this user permission to read that folder.';
  if (error instanceof UnknownLayoutError) return 'Upgrade memoryctl. What was imported before stays.';
  return 'See that this user can open that file, and that its host still can. If it is damaged, restore it or move it away.';
}

function checkHostSetup(context: Context): Finding[] {
  const pieces = checkSetup(context);
  if (pieces.length === 0) return [{ area: 'hosts', note: 'no agent is set up; to connect yours: memoryctl setup' }];
  return [...new Set(pieces.map((each) => each.host))].flatMap((host): Finding[] => {
    const own = pieces.filter((each) => each.host === host);
    const active = own.flatMap(({ piece, problems, untried }) =>
      problems.length > 0 ? [] : untried ? `${piece} (not started: ${untried})` : piece,
    );
    const problems = own.flatMap(({ piece, problems }) =>
      problems.map(({ problem, fix }): Finding => ({ area: 'hosts', problem: `${host}, ${piece}: ${problem}`, fix })),
    );
    return active.length > 0 ? [{ area: 'hosts', note: `${host} has ${active.join(', ')}` }, ...problems] : problems;
  });
}
