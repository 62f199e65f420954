/** The rows that list commits, files and identifiers: cheap to give, and costly for an agent to find again. */
import { byteLength } from '../core/tokens.js';
import { append } from '../merge/term-index.js';
import { formatList, joinParts, textPart, type Part } from './budget.js';
import type { Known } from './known.js';
import type { View } from './quotes.js';
import { label, ROW_INDENT } from './rows.js';
import type { Turn } from './turns.js';
import type { Work } from './work.js';
import { fileName } from './working-set.js';

/** Only this many of the newest names are listed, since older ones are seldom needed again. */
const MAX_LISTED = 120;

/** The commits that neither the reader nor the text `shown` has. */
export function commitsPart({ turns }: Work, { known, quoter }: View, shown: string): Part {
  const all = turns
    .flatMap(({ git }) => git)
    .filter((event) => event.kind === 'commit' || event.kind === 'scratch-commit');
  const commits = all
    .map((commit, index) => {
      const next = all[index + 1];
      const isAmended = next?.kind === 'commit' && next.amends;
      return { ...commit, remark: commit.kind === 'commit' ? isAmended && 'since amended' : 'in a scratch folder' };
    })
    .reverse()
    .filter(({ hash, subject }) => {
      const name = hash?.slice(0, 7) ?? subject;
      return !known.hasName(name) && !shown.includes(name);
    });
  const lead = `${label('Commits')}(${commits.length < all.length ? 'the others, ' : ''}newest first) `;
  const full = commits.map(({ hash, subject, remark }) =>
    [hash, remark ? `(${remark})` : quoter.quote(subject).text].filter(Boolean).join(' '),
  );
  const shorten = (bytes: number): string => {
    const items = commits.map(({ hash, remark }, index) => (!remark && hash) || (full[index] ?? ''));
    let room = bytes - byteLength(lead + items.join('; '));
    for (const [index, text] of full.entries()) {
      room -= byteLength(text) - byteLength(items[index] ?? '');
      if (room < 0) break;
      items[index] = text;
    }
    return formatList(lead, items, '; ', bytes);
  };
  const whole = commits.length > 0 ? lead + full.join('; ') : '';
  return joinParts([textPart(whole, 3, shorten), pullRequestsPart(turns, known, shown)], 1.2);
}

function pullRequestsPart(turns: Turn[], known: Known, shown: string): Part {
  const urls = turns.flatMap(({ git }) => git.flatMap((event) => (event.kind === 'pull-request' ? event.url : [])));
  const others = urls.slice(0, -1).filter((url) => !known.hasName(url) && !shown.includes(url));
  const numbers = others.map((url) => url.slice(url.lastIndexOf('/') + 1));
  return textPart(numbers.length > 0 ? `Earlier pull requests: ${numbers.join(', ')}` : '', 1);
}

/** The working set, newest first. An edited file is listed even if `shown` names it, so that the list is complete. */
export function filesPart({ workingSet }: Work, { known }: View, shown: string): Part {
  const unknown = (names: string[]): string[] => names.filter((name) => !known.hasName(fileName(name)));
  const unseen = (names: string[]): string[] =>
    unknown(names.slice(0, 3 * MAX_LISTED))
      .filter((name) => !shown.includes(name))
      .slice(0, MAX_LISTED);
  const lists = joinParts(
    [
      namesPart('edited', unknown(workingSet.edited), 3),
      namesPart('read', unseen(workingSet.read), 2),
      namesPart('looked for', unseen(workingSet.searched), 2),
      namesPart('mentioned', unseen(workingSet.mentioned), 1.5),
    ],
    3,
  );
  const render = (bytes: number): string => {
    const text = lists.render(bytes);
    return text && label('Files') + text.slice(ROW_INDENT.length);
  };
  return { ...lists, render };
}

function namesPart(verb: string, names: string[], weight: number): Part {
  const lead = `${ROW_INDENT}${verb} `;
  return textPart(names.length > 0 ? lead + names.join(', ') : '', weight, (bytes) => {
    const grouped = lead + groupByFolder(names);
    if (byteLength(grouped) <= bytes) return grouped;
    return formatList(lead, [...new Set(names.map(fileName))], ', ', bytes);
  });
}

/** `auth/{clock.py,store.py}, README.md`. */
function groupByFolder(files: string[]): string {
  const folders = new Map<string, string[]>();
  for (const file of files) {
    const name = fileName(file);
    append(folders, file.slice(0, -name.length), name);
  }
  const format = ([folder, names]: [string, string[]]): string =>
    folder && names.length > 1 ? `${folder}{${names.join(',')}}` : folder + names.join(', ');
  return [...folders].map(format).join(', ');
}
