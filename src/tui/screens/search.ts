import type { Answer, RecallOptions } from '../../app/recall.js';
import { UsageError } from '../../core/errors.js';
import { threadName } from '../../core/ids.js';
import { count } from '../../core/tokens.js';
import type { Hit } from '../../search/results/hit.js';
import { List } from '../list.js';
import type { Binding, Body, Screen, Size } from '../screen.js';
import { threadSelector, type Session, type ThreadName } from '../session.js';
import { styled, measureWidth, type Line } from '../text.js';
import { HIT_LINES, hitLines } from './hit.js';
import { openRecord } from './record.js';

const DEBOUNCE_MS = 100;
const MAX_RESULTS = 30;
const MAX_QUERY_LENGTH = 500;

/** The ways to read the query, in the order in which ctrl-r goes through them. */
const MODES: [Choice, ...Choice[]] = [
  { name: 'words', options: {} },
  { name: 'exact phrase', options: { exact: true } },
  { name: 'pattern', options: { regex: true } },
];

interface Choice {
  name: string;
  options: RecallOptions;
}

/** Searches whenever the typing pauses. */
export class Search implements Screen {
  private query = '';
  private scopes: [Choice, ...Choice[]];
  private mode = MODES[0];
  private list = new List<Hit>();
  /** The answer to the present query and scope; until there is one, the last results stay in view. */
  private answer?: Answer;
  private timer?: NodeJS.Timeout;
  private searching: Promise<void> = Promise.resolve();

  constructor(
    private readonly session: Session,
    thread: ThreadName | undefined,
  ) {
    const here = { name: 'this project', options: {} };
    const all = { name: 'all projects', options: { all: true } };
    const wide: [Choice, Choice] = session.all ? [all, here] : [here, all];
    this.scopes = thread ? [{ name: threadName(thread), options: { thread: threadSelector(thread) } }, ...wide] : wide;
  }

  title(): Line {
    return [
      styled('bold', 'Search'),
      ` in ${this.scopes[0].name}${this.mode === MODES[0] ? '' : `, by ${this.mode.name}`}`,
    ];
  }

  body({ width, height }: Size): Body {
    const named = this.scopes[0].options.thread === undefined;
    const found = this.list.body(height - 2, (hit) => hitLines(hit, this.query, width - 2, named), HIT_LINES);
    const typed = [...this.query].slice(-width);
    while (measureWidth([typed.join('')]) > width - 3) typed.shift();
    return {
      lines: [
        [styled('cyan', '/ '), typed.join(''), styled('cyan', '█')],
        [styled('dim', this.state())],
        ...found.lines,
      ],
      cursor: found.cursor === undefined ? undefined : found.cursor + 2,
      position: found.position,
    };
  }

  bindings(): Binding[] {
    const next = this.scopes[1] ?? this.scopes[0];
    return [
      { keys: ['enter'], hint: 'open', help: 'see the record', run: () => this.open() },
      { keys: ['tab'], hint: next.name, help: 'search elsewhere', run: () => this.nextScope() },
      { keys: ['backspace'], help: 'delete a character', run: () => this.edit(this.query.replace(/.$/u, '')) },
      { keys: ['ctrl-w'], help: 'delete a word', run: () => this.edit(this.query.replace(/\S*\s*$/, '')) },
      { keys: ['ctrl-u'], hint: 'clear', help: 'delete all', run: () => this.edit('') },
      { keys: ['ctrl-r'], help: 'search by words, exact phrase or RE2 pattern', run: () => this.nextMode() },
      ...this.list.bindings(),
    ];
  }

  type(character: string): void {
    if (this.query.length < MAX_QUERY_LENGTH) this.edit(this.query + character);
  }

  private state(): string {
    const { query, answer } = this;
    if (!query.trim()) return 'Type what to look for: words, a path, an error.';
    if (!answer) return 'Searching…';
    const isCut = this.mode !== MODES[0] && answer.results.length === MAX_RESULTS;
    const tally = isCut ? `The newest of ${count(answer.matches, 'match', 'matches')}. ` : '';
    return `${answer.results.length > 0 ? tally : 'Nothing found. '}${answer.note ?? ''}`;
  }

  private edit(query: string): void {
    this.query = query;
    this.answer = undefined;
    if (!query.trim()) this.list = new List();
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.search(), DEBOUNCE_MS).unref();
  }

  private nextScope(): void {
    const [first, second = first, ...rest] = this.scopes;
    this.scopes = [second, ...rest, first];
    this.edit(this.query);
  }

  private nextMode(): void {
    this.mode = MODES[MODES.indexOf(this.mode) + 1] ?? MODES[0];
    this.edit(this.query);
  }

  /** Queues a search, which uses whatever has been typed by the time it starts. */
  private search(): Promise<void> {
    const { memory, navigator } = this.session;
    const work = async (): Promise<void> => {
      const [query, scope, mode] = [this.query, this.scopes[0], this.mode];
      if (this.answer || !query.trim() || !navigator.shows(this)) return;
      // The last word may be half typed.
      const sought = mode === MODES[0] ? query.replace(/[a-z\d]{2}$/i, '$&*') : query;
      const answer = await memory
        .recall(sought, { ...scope.options, ...mode.options, limit: MAX_RESULTS })
        .catch(explain);
      if (query !== this.query || scope !== this.scopes[0] || mode !== this.mode) return;
      this.answer = answer;
      this.list = new List(answer.results);
      navigator.redraw();
    };
    this.searching = this.searching.then(() => navigator.attempt(work));
    return this.searching;
  }

  private async open(): Promise<void> {
    const { session } = this;
    await this.search();
    const hit = this.answer && this.list.current;
    if (hit) await session.navigator.open(() => openRecord(session, hit.ref, { host: hit.host, id: hit.thread }));
  }
}

/** A half-typed pattern is often invalid, which is said in place of the results. */
function explain(error: unknown): Answer {
  if (!(error instanceof UsageError)) throw error;
  return { mode: 'lexical', results: [], matches: 0, note: error.message };
}
