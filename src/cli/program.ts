import { Command } from 'commander';
import packageJson from '../../package.json' with { type: 'json' };
import { nearest, UsageError } from '../core/errors.js';
import { addClone } from './commands/clone.js';
import { addDiff } from './commands/diff.js';
import { addEmbed } from './commands/embed.js';
import { addImport } from './commands/import.js';
import { addLedger } from './commands/ledger.js';
import { addLog } from './commands/log.js';
import { addMerge, addRepair } from './commands/merge.js';
import { addRecall } from './commands/recall.js';
import { addRecover } from './commands/recover.js';
import { addFilter, addRun } from './commands/run.js';
import { addServe } from './commands/serve.js';
import { addShow } from './commands/show.js';
import { addStates } from './commands/states.js';
import { addStatus, runStatus } from './commands/status.js';
import { addThreads } from './commands/threads.js';

const GROUPS: Record<string, ((program: Command) => void)[]> = {
  'Start here:': [addRecall, addMerge, addRun, addStatus],
  'Repair a thread:': [addRepair, addClone],
  'Look around:': [addThreads, addStates, addLog, addShow, addDiff],
  'Command output:': [addFilter, addRecover, addLedger, addServe],
  'The store:': [addImport, addEmbed],
};

const AFTER = `
With no command, memoryctl runs status. Reading commands first import what is new.
A state is named by n103, latest, n100..n109, <thread>@n103 or a ref such as s_9d41.

Example:
  memoryctl status                                 # where did a thread lose memory?
  memoryctl recall "why did the auth tests fail"   # get a fact back
  memoryctl merge n103 n109                        # get the whole thread back
  memoryctl run -- pytest -q                       # short output now, the original on demand

Exit status: 0 done, 1 failed, 2 bad usage; run exits as its command did.`;

export function buildProgram(): Command {
  const program = new Command('memoryctl')
    .description('Keeps what coding agents forget at compaction, and gives it back.')
    .version(packageJson.version, '--version')
    .usage('[options] [command]')
    .option('--json', 'print one JSON value on stdout')
    .option('-C <dir>', 'act as if started in this folder')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (text, write) => write(text.replace(/^error:/, 'memoryctl:')) })
    .showHelpAfterError('For the usage, add --help.')
    .addHelpText('after', AFTER)
    .exitOverride();
  for (const [heading, commands] of Object.entries(GROUPS)) {
    program.commandsGroup(heading);
    for (const add of commands) add(program);
  }
  return program
    .helpCommand('help [command]', "show a command's help")
    .allowExcessArguments()
    .action(() => {
      const [word] = program.args;
      if (word === undefined) return runStatus(program, {});
      const close = nearest(word, program.commands, (command) => [command.name(), ...command.aliases()]);
      throw new UsageError(
        `Unknown command "${word}". Nearest: ${close.map((command) => command.name()).join(', ')}. All: memoryctl --help`,
      );
    });
}
