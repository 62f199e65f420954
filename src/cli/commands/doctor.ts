import type { Command } from 'commander';
import { sanitize } from '../../core/frame.js';
import { count } from '../../core/tokens.js';
import type { Diagnosis, DoctorOptions } from '../../maintenance/types.js';
import { example, printResult, withMemory } from '../perform.js';
import { indented, paint } from '../terminal.js';

export function addDoctor(program: Command): void {
  program
    .command('doctor')
    .summary('check the store, the model and the hosts, and repair what can be repaired')
    .description(
      'Checks the database, every original, the search index, the model and the hosts, and names the fix for each ' +
        'problem. Exits 1 if there is one. Without --repair or --rebuild it changes nothing.',
    )
    .option('--repair', 'repair what can be repaired; a damaged database is kept beside the new one')
    .option('--rebuild', 'also rebuild the word index and the vectors, even if they look intact')
    .addHelpText('after', example('doctor', 'doctor --repair'))
    .action(async (options: DoctorOptions, command: Command) => {
      const diagnosis = await withMemory(command, (memory) => memory.doctor(options));
      if (!diagnosis.ok) process.exitCode = 1;
      printResult(command, diagnosis, () => render(diagnosis));
    });
}

function render({ ok, problems, notes, repaired }: Diagnosis): string[] {
  const row = (sign: string, area: string, text: string): string =>
    `${sign} ${area.padEnd(10)} ${indented(sanitize(text), 13)}`;
  return [
    ...repaired.map(sanitize),
    ...notes.map(({ area, note }) => row(' ', area, note)),
    ...problems.map(({ area, problem, fix }) => row(paint('red', '✗'), area, `${problem}\nFix: ${fix}`)),
    ok ? 'No problems found. To keep a copy: memoryctl backup <file>' : `${count(problems.length, 'problem')} found.`,
  ];
}
