/** What a section of a summary is for, however its title is spelled. */
export type Role =
  | 'request'
  | 'rules'
  | 'facts'
  | 'details'
  | 'files'
  | 'errors'
  | 'blocked'
  | 'tried'
  | 'messages'
  | 'todo'
  | 'current'
  | 'analysis'
  | 'other';

const TITLES: [Role, string][] = [
  [
    'request',
    "(?:(?:primary|user'?s?|overall|original) )?(?:requests?|intent|goals?|objectives?)|task|目标|目標|主要请求.*",
  ],
  [
    'rules',
    "(?:(?:user'?s?|key|important|active|ground|standing|hard) )?(?:constraints?|preferences?|rules|instructions|requirements)|约束.*|制約.*",
  ],
  ['messages', "(?:all )?(?:the )?user(?:'s)? messages|(?:所有)?用户消息"],
  [
    'files',
    '(?:(?:key|relevant|modified|changed|important) )?files(?: changed| modified| touched| read)?|file system state|artifact trail|code sections|文件.*',
  ],
  ['errors', 'errors?(?: encountered)?|fixes|错误.*|エラー.*'],
  ['blocked', 'blocked|blockers?|(?:known|open|unresolved) (?:issues|failures|problems|bugs)|failing(?: tests)?'],
  [
    'tried',
    '(?:what was )?tried|dead ends|(?:failed|rejected|abandoned) (?:approaches|attempts|options)|what did not work',
  ],
  [
    'todo',
    '(?:pending|remaining|open|outstanding)(?: tasks?| work| items| steps| questions)?|(?:(?:optional|suggested|immediate|clear) )?next(?: steps?| moves?| actions?)?|to[ -]?dos?|what remains(?: to be done)?|task state|current plan|待办.*|下一步.*|次の.*',
  ],
  ['current', 'current (?:work|state|status|task)|in progress|active|status|当前.*|現在.*'],
  // OpenCode has no section for rules, and puts them here among facts.
  ['details', 'important details'],
  [
    'facts',
    '(?:(?:key|critical|important|current|work) )?(?:technical )?(?:concepts|context|decisions(?: made)?|details|discoveries|findings|knowledge|progress(?: so far)?|notes|commands)|context needed to continue|recent actions|problem[ -]solving|done|completed|accomplished|summary|关键.*|问题解决|进展|進捗',
  ],
];
const PATTERNS = TITLES.map(([role, title]) => ({ role, pattern: new RegExp(`^(?:${title})$`) }));
const MAX_TITLE_CHARACTERS = 70;

/** The role of a known title. Of "Errors and fixes" or "Constraints / preferences", the first half decides. */
export function findRole(title: string): Role | undefined {
  if (title.length > MAX_TITLE_CHARACTERS) return undefined;
  const [first = ''] = bareTitle(title)
    .toLowerCase()
    .split(/ and | ?[&/,(] ?/);
  return PATTERNS.find(({ pattern }) => pattern.test(first.trim()))?.role;
}

/** A title without its number, emphasis and colon. */
export function bareTitle(title: string): string {
  return title
    .replaceAll('**', '')
    .trim()
    .replace(/^\d{1,2}[.)] /, '')
    .replace(/[:：]$/, '')
    .trim();
}
