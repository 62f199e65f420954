import { Command } from 'commander';
import packageJson from '../../package.json' with { type: 'json' };
import { findNearest, UsageError } from '../core/errors.js';
import { findCommandName } from './command-name.js';
import { print } from './stdout.js';

/** Commands by name. Each is loaded only when it is wanted, so that none slows another's start. */
const GROUPS: Record<string, Record<string, () => Promise<(program: Command) => void>>> = {
  'Start here:': {
    recall: async () => (await import('./commands/recall.js')).addRecall,
    merge: async () => (await import('./commands/merge.js')).addMerge,
    handoff: async () => (await import('./commands/handoff.js')).addHandoff,
    run: async () => (await import('./commands/run.js')).addRun,
    status: async () => (await import('./commands/status.js')).addStatus,
  },
  'Keep a fact:': {
    pin: async () => (await import('./commands/pin.js')).addPin,
    pins: async () => (await import('./commands/pins.js')).addPins,
    unpin: async () => (await import('./commands/pin.js')).addUnpin,
  },
  'Repair a thread:': {
    repair: async () => (await import('./commands/merge.js')).addRepair,
    clone: async () => (await import('./commands/clone.js')).addClone,
    checkpoint: async () => (await import('./commands/checkpoint.js')).addCheckpoint,
  },
  'Inside the agent:': {
    setup: async () => (await import('./commands/setup.js')).addSetup,
    inject: async () => (await import('./commands/inject.js')).addInject,
    hook: async () => (await import('./commands/hook.js')).addHook,
    mcp: async () => (await import('./commands/mcp.js')).addMcp,
  },
  'Look around:': {
    browse: async () => (await import('./commands/browse.js')).addBrowse,
    threads: async () => (await import('./commands/threads.js')).addThreads,
    states: async () => (await import('./commands/states.js')).addStates,
    log: async () => (await import('./commands/log.js')).addLog,
    history: async () => (await import('./commands/history.js')).addHistory,
    stats: async () => (await import('./commands/stats.js')).addStats,
    show: async () => (await import('./commands/show.js')).addShow,
    diff: async () => (await import('./commands/diff.js')).addDiff,
    consult: async () => (await import('./commands/consult.js')).addConsult,
  },
  'Command output:': {
    filter: async () => (await import('./commands/run.js')).addFilter,
    recover: async () => (await import('./commands/recover.js')).addRecover,
    ledger: async () => (await import('./commands/ledger.js')).addLedger,
    serve: async () => (await import('./commands/serve.js')).addServe,
  },
  'The store:': {
    import: async () => (await import('./commands/import.js')).addImport,
    embed: async () => (await import('./commands/embed.js')).addEmbed,
    doctor: async () => (await import('./commands/doctor.js')).addDoctor,
    backup: async () => (await import('./commands/backup.js')).addBackup,
    forget: async () => (await import('./commands/forget.js')).addForget,
    gc: async () => (await import('./commands/gc.js')).addGc,
    link: async () => (await import('./commands/link.js')).addLink,
    exclude: async () => (await import('./commands/exclude.js')).addExclude,
  },
  'Your shell:': {
    completion: async () => {
      const { addCompletion } = await import('./commands/completion.js');
      return (program) => addCompletion(program, buildProgram);
    },
  },
};

const HELP_FOOTER = `
With no command, memoryctl runs status. Reading commands first import what is new.
A state is named by n103, latest, n100..n109, <thread>@n103 or a ref such as s_9d41.

Example:
  memoryctl status                                 # where did a thread lose memory?
  memoryctl recall "why did the auth tests fail"   # get a fact back
  memoryctl repair                                 # get the whole thread back
  memoryctl handoff -o bundle.json                 # pass the work to another agent
  memoryctl run -- pytest -q                       # short output now, the original on demand

Exit status: 0 done, 1 failed, 2 bad usage; run exits as its command did.`;

/** Builds the program with only the commands that `args` need, or with all commands if there are no `args`. */
export async function buildProgram(args?: string[]): Promise<Command> {
  const wanted = args && listNeededCommands(args);
  const program = new Command('memoryctl')
    .description('Keeps what coding agents forget at compaction, and gives it back.')
    .version(packageJson.version, '--version')
    .usage('[options] [command]')
    .option('--json', 'print one JSON value on stdout')
    .option('-C <dir>', 'act as if started in this folder')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ writeOut: print, outputError: (text, write) => write(text.replace(/^error:/, 'memoryctl:')) })
    .showHelpAfterError('For the usage, add --help.')
    .addHelpText('after', HELP_FOOTER)
    .exitOverride();
  for (const [heading, commands] of Object.entries(GROUPS)) {
    program.commandsGroup(heading);
    for (const [name, load] of Object.entries(commands)) if (wanted?.includes(name) ?? true) (await load())(program);
  }
  return program
    .helpCommand('help [command]', "show a command's help")
    .allowExcessArguments()
    .action(async () => {
      const [word] = program.args;
      if (word === undefined) return (await import('./commands/status.js')).runStatus(program, {});
      const close = findNearest(word, program.commands, (command) => [command.name(), ...command.aliases()]);
      throw new UsageError(
        `Unknown command "${word}". Nearest: ${close.map((command) => command.name()).join(', ')}. All: memoryctl --help`,
      );
    });
}

/** Returns undefined if all commands are needed: for help, an alias or an unknown command. */
function listNeededCommands(args: string[]): string[] | undefined {
  const word = findCommandName(args);
  if (word === undefined) return [];
  return Object.values(GROUPS).some((commands) => Object.hasOwn(commands, word)) ? [word] : undefined;
}
