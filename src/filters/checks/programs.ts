/** Recognises the programs and tasks that are checks. The hook runs this after every command, so it imports no code. */
import type { CheckKind } from '../../core/checks.js';

/** A check as a command line names it. */
export interface Invocation {
  kind: CheckKind;
  /** `pytest`, `go test` or `npm test:e2e`: the same however it was launched. */
  tool: string;
  /** The name of the project's own task or script. Only the output shows which tools it runs. */
  task?: string;
  args: string[];
}

const words = (text: string): string[] => text.split(/\s+/);
const withKind = (kind: CheckKind, tools: string): [string, CheckKind][] =>
  words(tools).map((tool) => [tool.replace('_', ' '), kind]);

/** An underscore stands between a program and its subcommand. */
const TOOLS = new Map([
  ...withKind(
    'test',
    `pytest unittest jest vitest mocha ava jasmine karma playwright_test cypress_run node_--test tsx_--test bun_test
     deno_test ng_test go_test gotestsum ginkgo cargo_test cargo_nextest rspec rails_test cucumber phpunit pest
     artisan_test manage.py_test dotnet_test swift_test mix_test ctest meson_test bazel_test zig_test dart_test
     flutter_test cabal_test stack_test forge_test bats prove busted`,
  ),
  ...withKind(
    'lint',
    `eslint oxlint stylelint biome_check biome_lint biome_ci deno_lint next_lint ng_lint ruff_check flake8 pylint
     go_vet golangci-lint_run staticcheck cargo_clippy rubocop standardrb phpcs swiftlint ktlint detekt mix_credo
     clang-tidy cppcheck shellcheck hadolint actionlint yamllint markdownlint markdownlint-cli2 tflint
     terraform_validate tofu_validate dart_analyze flutter_analyze pre-commit_run`,
  ),
  ...withKind(
    'types',
    `tsc tsgo vue-tsc svelte-check astro_check deno_check mypy pyright basedpyright ty_check pyrefly_check srb_tc
     phpstan psalm mix_dialyzer cargo_check`,
  ),
  ...withKind(
    'build',
    `go_build cargo_build dotnet_build msbuild swift_build mix_compile cmake_--build ninja meson_compile bazel_build
     zig_build cabal_build stack_build flutter_build forge_build vite_build next_build nuxt_build astro_build ng_build
     webpack tsup javac`,
  ),
]);
const ALIASES = new Map([
  ['py.test', 'pytest'],
  ['gmake', 'make'],
  ['mvnw', 'mvn'],
  ['gradlew', 'gradle'],
  ['bazelisk', 'bazel'],
]);
/** Formatters, which are checks only with `--check` or the like. */
const FORMATTER = /^(?:prettier|black|isort|rustfmt|(?:ruff|biome|dotnet|mix) format|(?:cargo|deno|terraform) fmt)$/;
const PACKAGE_MANAGERS = new Set(words('npm pnpm yarn bun turbo lerna nx'));
const TASK_RUNNERS = new Set(
  words('make just task mise rake mage invoke poe pdm hatch pixi composer deno tox nox mvn gradle sbt xcodebuild'),
);
/** These take several tasks at once. */
const CHAINING = new Set(words('make mvn gradle sbt turbo rake xcodebuild'));
const INTERPRETER = /^(?:(?:ba|z)?sh|python[\d.]*|py|node|tsx|ruby|php|pwsh)$/;
const SCRIPT = /\.(?:sh|py|[cm]?[jt]s|rb|ps1)$/;
const LAUNCHER = new RegExp(
  `^(?:${[
    'do|then|else|if|\\{|sudo|xvfb-run|corepack|cross-env|npx|bunx|pnpx|uvx|go tool|coverage run|python[\\d.]*(?= -m)',
    'py(?= -m)|(?:npm|pnpm|yarn|bun) (?:exec|dlx|x)|(?:uv|poetry|pipenv|pipx|rye|conda) run|(?:bundle|composer) exec',
  ].join('|')})(?= )`,
);
/** Wrappers that take options and names of their own before the program. */
const WRAPPER = /^(?:docker(?:[ -]compose)? (?:exec|run)|mise (?:exec|x)|nix (?:develop|shell)|dotenv|direnv exec) /;
/** Options of launchers and task runners that are followed by a value. */
const TAKES_VALUE =
  /^(?:-[CFfw]|-pl|--(?:filter|workspace|prefix|cwd|dir|directory|project|package|with|extra|group|python|scope|file))$/;
const RUN_WORDS = new Set(words('run run-script run-many task recursive'));

const TASK_WORDS: [CheckKind, RegExp][] = [
  ['types', / (?:type ?checks?|check types?|tsc|mypy|pyright) /],
  ['lint', / (?:\w*lint|clippy|vet|ruff|rubocop|detekt|checkstyle|(?:fmt|format|prettier|spotless) check) /],
  ['test', / (?:(?:run|py|vi|unit|doc)?tests?|specs?|e2e|jest|coverage) /],
  ['build', / (?:build|compile|assemble) /],
  ['mixed', / (?:checks?|ci|verify|validate|pre ?commit) /],
];
/** Such a task prepares for a check, or never ends. */
const NOT_CHECKING = / (?:watch|serve|dev|clean|setup|install|deploy|publish|release|seed|generate|gen|up|down) /;
const ASKS_ONLY = /^--?(?:help|h|version|list|list-tests|listTests|collect-only|co|dry-run|init|showConfig|watch)$/;

/** The checks that one step of a command line runs. */
export function recogniseChecks(step: string[]): Invocation[] {
  if (step.some((word) => ASKS_ONLY.test(word))) return [];
  const [file = '', ...args] = stripLaunchers(step);
  const program = nameProgram(file);
  const at = args.findIndex((word) => !/^\+|^-[qv]$/.test(word));
  const [subcommand, rest] = [`${program} ${args[at]}`, args.toSpliced(at, 1)];
  const [kind, ownKind] = [TOOLS.get(subcommand), TOOLS.get(program)];
  if (subcommand === 'go test' && rest.includes('-c'))
    return [{ kind: 'types', tool: 'go test -c', args: rest.filter((word) => word !== '-c') }];
  if (kind) return [{ kind, tool: subcommand, args: rest }];
  if (ownKind) return [{ kind: ownKind, tool: program, args }];
  if (args.some((word) => word === '--check' || word === '--verify-no-changes')) {
    if (FORMATTER.test(subcommand)) return [{ kind: 'lint', tool: subcommand, args: rest }];
    if (FORMATTER.test(program)) return [{ kind: 'lint', tool: program, args }];
  }
  if (/^(?:node|tsx)$/.test(program) && args.includes('--test'))
    return [{ kind: 'test', tool: 'node --test', args: args.filter((word) => word !== '--test') }];
  if (PACKAGE_MANAGERS.has(program) || TASK_RUNNERS.has(program)) return recogniseTasks(program, args);
  if (INTERPRETER.test(program) && /^[^-]/.test(args[0] ?? '') && (SCRIPT.test(args[0] ?? '') || program === 'php'))
    return recogniseChecks(args);
  const scriptKind = isScript(file) ? classifyTask(program.replace(SCRIPT, '')) : undefined;
  return scriptKind ? [{ kind: scriptKind, tool: program, task: program, args }] : [];
}

/** Treats a project script or task as a test run. Used when its output has a test runner's totals. */
export function assumeTests(step: string[]): Invocation | undefined {
  const [file = '', ...args] = stripLaunchers(step);
  const program = nameProgram(file);
  if (INTERPRETER.test(program)) return SCRIPT.test(args[0] ?? '') ? assumeTests(args) : undefined;
  if (isScript(file)) return { kind: 'test', tool: program, task: program, args };
  const task = PACKAGE_MANAGERS.has(program) || TASK_RUNNERS.has(program) ? splitTasks(args).tasks[0] : undefined;
  if (!task) return undefined;
  return { kind: 'test', tool: nameTask(program, task), task, args: args.slice(args.indexOf(task) + 1) };
}

/** `TestCart_total` gives `test`, `cart` and `total`. */
export function splitWords(name: string): string[] {
  return (name.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}]+|\d+/gu) ?? []).map((word) => word.toLowerCase());
}

function recogniseTasks(program: string, args: string[]): Invocation[] {
  const { tasks, before } = splitTasks(args);
  const [first] = tasks;
  if (first === undefined || (program === 'make' && first === 'all')) {
    if (program === 'tox' || program === 'nox') return [{ kind: 'mixed', tool: program, task: 'test', args }];
    return program === 'make' ? [{ kind: 'build', tool: 'make all', task: 'all', args: before }] : [];
  }
  const after = args.slice(args.lastIndexOf(first) + 1);
  if (first === 'exec' || first === 'x') return recogniseChecks(after.slice(after.indexOf('--') + 1));
  // A package manager also runs the programs of installed packages.
  const installed = /^(?:pnpm|yarn|bun|pdm|hatch|pixi)$/.test(program) ? recogniseChecks([first, ...after]) : [];
  if (installed.length > 0) return installed.map((each) => ({ ...each, args: [...before, ...each.args] }));
  const named = CHAINING.has(program) ? tasks : [first];
  return named.flatMap((task) => {
    const kind = classifyRunnerTask(program, task, args);
    const rest = [...before, ...after.filter((word) => !named.includes(word))];
    return kind ? [{ kind, tool: nameTask(program, task), task, args: rest }] : [];
  });
}

function classifyRunnerTask(program: string, task: string, args: string[]): CheckKind | undefined {
  if (PACKAGE_MANAGERS.has(program) && task === 'ci' && !args.includes('run')) return undefined;
  if (program === 'mvn' && (task === 'package' || task === 'install')) return 'mixed';
  if (program === 'tox' || program === 'nox') return classifyTask(task) ?? 'mixed';
  return program === 'gradle' && task === 'build' ? 'mixed' : classifyTask(task);
}

function classifyTask(task: string): CheckKind | undefined {
  const spaced = ` ${splitWords(task).join(' ')} `;
  return NOT_CHECKING.test(spaced) ? undefined : TASK_WORDS.find(([, pattern]) => pattern.test(spaced))?.[0];
}

/** The words that may name tasks, and the options before the first of them. */
function splitTasks(args: string[]): { tasks: string[]; before: string[] } {
  const [tasks, before]: [string[], string[]] = [[], []];
  for (const [index, word] of args.entries()) {
    const previous = args[index - 1] ?? '';
    if (word === '--') break;
    const isValue = TAKES_VALUE.test(previous) || /^(?:workspace|--tests|-x|-scheme|-destination)$/.test(previous);
    const isOption = isValue || /^-|=|^\d+$|^workspace$/.test(word);
    if (!isOption && !RUN_WORDS.has(word)) tasks.push(word);
    else if (isOption && tasks.length === 0) before.push(word === 'workspace' ? '--workspace' : word);
  }
  return { tasks, before };
}

function stripLaunchers(step: string[]): string[] {
  const [file = '', ...args] = step;
  const launcher = LAUNCHER.exec([nameProgram(file), ...args.slice(0, 2)].join(' '))?.[0];
  if (launcher !== undefined) {
    const rest = step.slice(words(launcher).length);
    const start = rest.findIndex((word, at) => !/^-|^\w+=/.test(word) && !TAKES_VALUE.test(rest[at - 1] ?? ''));
    return start < 0 ? [] : stripLaunchers(rest.slice(start));
  }
  if (!isWrapper(step)) return step;
  const isProgram = (word: string, at: number): boolean =>
    at > 1 &&
    /^[\w./-]+$/.test(word) &&
    !isWrapper(step.slice(at)) &&
    recogniseChecks(step.slice(at, at + 4)).length > 0;
  const start = step.findIndex(isProgram);
  return start < 0 ? [] : stripLaunchers(step.slice(start));
}

function isWrapper(step: string[]): boolean {
  return WRAPPER.test(`${step.slice(0, 3).join(' ')} `);
}

function nameProgram(file: string): string {
  const name = file.slice(file.lastIndexOf('/') + 1).replace(/\.(?:exe|cmd|bat)$|(?<=.)@.*/, '');
  return ALIASES.get(name) ?? name;
}

/** A package's scripts are the same whichever manager runs them. */
function nameTask(program: string, task: string): string {
  return `${PACKAGE_MANAGERS.has(program) ? 'npm' : program} ${task}`;
}

/** Whether the file is a script of the project, and not a system program or a scratch file. */
function isScript(file: string): boolean {
  if (/^(?:\/private)?\/tmp\/[^/]+$/.test(file)) return false;
  return SCRIPT.test(file) || /^[^/~$]\S*\/[\w-]+$/.test(file);
}
