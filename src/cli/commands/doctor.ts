import type { Command } from 'commander';
import { displayable } from '../../core/frame.js';
import { count } from '../../core/tokens.js';
import type { Diagnosis, DoctorOptions } from '../../maintenance/types.js';
import { example, perform } from '../perform.js';
import { indented, paint } from '../terminal.js';

export function addDoctor(program: Command): void {
  program
    .command('doctor')
    .summary('check the store, the model and the hosts, and mend what can be mended')
    .description(
      'Checks the database, every original, the search index, the model and the hosts, and names the fix for each ' +
        'problem. Exits 1 if there is one. Without --repair or --rebuild it changes nothing.',
    )
    .option('--repair', 'mend what can be mended; a damaged database is kept beside the new one')
    .option('--rebuild', 'also make the word index and the vectors afresh, even if they look sound')
    .addHelpText('after', example('doctor', 'doctor --repair'))
    .action((options: DoctorOptions, command: Command) =>
      perform(
        command,
        async (memory) => {
          const diagnosis = await memory.doctor(options);
          if (!diagnosis.ok) process.exitCode = 1;
          return diagnosis;
        },
        render,
      ),
    );
}

function render({ ok, problems, notes, repaired }: Diagnosis): string[] {
  const row = (sign: string, area: string, text: string): string =>
    `${sign} ${area.padEnd(10)} ${indented(displayable(text), 13)}`;
  return [
    ...repaired.map(displayable),
    ...notes.map(({ area, note }) => row(' ', area, note)),
    ...problems.map(({ area, problem, fix }) => row(paint('red', '✗'), area, `${problem}\nFix: ${fix}`)),
    ok ? 'No problems found. To keep a copy: memoryctl backup <file>' : `${count(problems.length, 'problem')} found.`,
  ];
}
