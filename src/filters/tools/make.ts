import { RANK, type Tool } from '../output-lines.js';

const RECIPE =
  /^(?:cd \S+ && )?(?:\S*\/)?(?:ccache )?(?:gcc|g\+\+|cc|c\+\+|clang(?:\+\+)?|ar|ranlib|cmake|g?make)(?:-\d+)? +(?:-|[a-z]{2,3} \S+\.a)/;
const PROGRESS =
  /^g?make(?:\[\d+\])?: (?:Entering|Leaving) directory|^\[(?: *\d+%|\d+\/\d+)\] (?:Building|Linking|Built target|Generating)|^ {2}(?:CC|CXX|AR|LD|CCLD) +\S+$|^-- (?:Detecting|Check for working|Looking for .*(?<!not) found$|Performing Test .*Success$|Configuring done|Generating done)/;

/** make, CMake and Ninja. */
export const make: Tool = {
  name: 'make',
  rules: [{ key: 'make.steps' }],
  applies: (output) =>
    output.ran(/^(?:[gc]?make|ninja)\b/) || output.shows(/^g?make(?:\[\d+\])?: |^\[ *\d+%\] Building /m),
  read(output) {
    const steps = output.undecided().filter(({ head }) => RECIPE.test(head) || PROGRESS.test(head));
    if (output.run.exitCode === 0) output.keep(steps.filter(({ head }) => head.startsWith('[')).slice(-1), RANK.total);
    // A linker's error is often a missing flag, so its command stays.
    for (const step of steps)
      if (RECIPE.test(step.head) && /^\S*\bld: /.test(output.near(step, 1))) output.keep(step, RANK.unusual);
    output.cut(steps, 'make.steps');
    // Ranked below an error, since it says only that a recipe failed and not why.
    output.keepAll(/^g?make(?:\[\d+\])?: \*\*\* \[.*\] Error \d+$/, RANK.context);
  },
};
