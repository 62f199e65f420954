import type { Scope } from '../../core/checks.js';
import type { Invocation } from './programs.js';

/** Options that change how a result is shown or how fast it comes, by the words in their names. */
const INCIDENTAL =
  /^-(?:[qv]+|[xsiBbr]|-|r[a-zA-Z]+|[jn]\d*|[vxsq]+)$|verbos|quiet|silent|colou?r|pretty|report|format|output|log|json|tb$|header|summary|progress|console|trace|capture|durations|warnings$|timeout|cov|cache|count|parallel|jobs|workers|threads|concurren|in-?band|bail|max-?fail|fail-?fast|exit|daemon|offline|locked|no-?emit|no-(?:restore|build)|nologo|batch|incremental|watch|^--(?:run|ci|check|fix|force|recursive|if-present)$|^-o$/i;
const NAME_FILTER =
  /^(?:-[ktge]|-run|--(?:grep|filter|tests|example|name|test-?name-?pattern|testNamePattern)|-Dtest|-only-testing)$/;
const MODES = /^(?:-tags|-race|--(?:features|all-features|all-targets|tests|strict|max-warnings))$/;
/** Options that make it a different check, which is neither wider nor narrower. */
const CONFIGURING =
  /^(?:-c|--(?:config|project|target|release|profile|manifest-path|prefix|cwd|dir|directory)|-[CDP].*)$/;
const SAME_TOOLS = new Map([
  ['gotestsum', 'go test'],
  ['cargo nextest', 'cargo test'],
  ['tsx --test', 'node --test'],
  ['tsgo', 'tsc'],
]);
/** Options that are followed by their value. Any other may be followed by a path. */
const TAKES_VALUE =
  /^(?:-[ktgemnpcoCDFWfj]|-(?:pl|run|skip|tags|count|timeout|parallel|bench|coverprofile|ldflags|scheme|destination)|--(?:grep|filter|example|name|test|bin|test-?name-?pattern|testNamePattern|config|project|features|target|profile|package|workspace|prefix|cwd|dir|directory|manifest-path|ignore|deselect|exclude|shard|timeout|testTimeout|tb|format|output-format|reporter|maxfail|max-warnings|maxWorkers|workers|jobs|ext|new-from-rev|testPathIgnorePatterns|cov-report))$/;
/** These take a word that is no path as part of a test's name. */
const NAMES_BY_POSITION = /^(?:cargo|jest|vitest|bun|playwright|npm)\b/;
const SUBCOMMANDS = new Set(['run', 'discover', 'analyse']);
const INCIDENTAL_VARIABLE =
  /^(?:CI|TERM|HOME|(?:XDG|GIT_CONFIG)_\w+|\w*(?:CACHE|COLOU?R|TMP|TEMP|PATH|DEBUG|TRACE|LOG|VERBOSE|PAGER|PROMPT|TIMEOUT|PROXY|BUFFERED|BYTECODE|TARGET_DIR)\w*)=/i;

/** Classifies a check's arguments by how they change what is checked. */
export function readScope({ kind, task, args, ...named }: Invocation): Scope {
  const tool = SAME_TOOLS.get(named.tool) ?? named.tool;
  const scope: Scope = { tool, targets: [], names: [], limits: [], modes: [] };
  if (task !== undefined) scope.opaque = true;
  for (let index = 0; index < args.length; index++) {
    const word = args[index] ?? '';
    if (word.startsWith('-')) {
      const [flag = '', ...joined] = word.split('=');
      const takesNext = joined.length === 0 && takesValue(tool, flag) && !args[index + 1]?.startsWith('-');
      if (takesNext) index++;
      addOption(scope, kind === 'test' || kind === 'mixed', flag, takesNext ? (args[index] ?? '') : joined.join('='));
    } else if (/^\w+=|^<$|^\d+$/.test(word)) scope.limits.push(word);
    else if (!SUBCOMMANDS.has(word)) addSelection(scope, kind === 'test', word);
  }
  // Without a package, Go takes only the one in the current folder.
  if (tool.startsWith('go ') && scope.targets.length === 0) scope.targets.push('./.');
  return scope;
}

/** Leaves out the variables that only say where programs, caches and the user's settings are, or how much to print. */
export function selectVariables(variables: string[]): string[] {
  return [...new Set(variables.filter((each) => !INCIDENTAL_VARIABLE.test(each)))].sort();
}

function takesValue(tool: string, flag: string): boolean {
  if (flag === '--tests') return tool.startsWith('gradle');
  if (flag === '--workspace' || flag === '-w') return tool.startsWith('npm');
  return TAKES_VALUE.test(flag);
}

function addOption(scope: Scope, runsTests: boolean, flag: string, value: string): void {
  const { tool } = scope;
  const option = value ? `${flag}=${value}` : flag;
  const picksPackage = flag === '--filter' && !/^(?:dotnet|phpunit|pest|artisan|swift|deno)\b/.test(tool);
  if (runsTests && value && NAME_FILTER.test(flag) && !picksPackage) {
    // A filter with `not` or `and` cannot be expressed as a list of names.
    if (/\b(?:not|and) |!/.test(value)) scope.limits.push(option);
    else scope.names.push(...value.split(/\||,| or /));
  } else if (CONFIGURING.test(flag) || (flag === '-p' && tool.endsWith('tsc'))) {
    if (/^(?:-p|--project)=(?:\.\/?)?(?:tsconfig\.json)?$/.test(option)) return;
    scope.modes.push(option);
    scope.limits.push(option);
  } else if (MODES.test(flag)) scope.modes.push(option);
  else if (!INCIDENTAL.test(flag) && !/^--(?:workspace|all)$|^-p=(?:\d+$|no:)/.test(option)) scope.limits.push(option);
}

function addSelection(scope: Scope, runsTests: boolean, word: string): void {
  const { tool } = scope;
  if (runsTests && NAMES_BY_POSITION.test(tool) && !/[/.]/.test(word)) {
    scope.names.push(word);
  } else if (/^go/.test(tool)) {
    scope.targets.push(word.endsWith('...') ? word.slice(0, -3) || '.' : `${word.replace(/\/$/, '')}/.`);
  } else {
    const [file = '', ...test] = word.split(/::|:(?=\d+$)/);
    scope.targets.push(/^(?:unittest|manage)/.test(tool) && !/\/|\.py$/.test(file) ? file.replaceAll('.', '/') : file);
    if (test.length > 0) scope.names.push(test.join(' '));
  }
}
