import type { Tool } from '../output-lines.js';
import { cargo } from './cargo.js';
import { compiler } from './compiler.js';
import { containers } from './containers.js';
import { diff } from './diff.js';
import { eslint } from './eslint.js';
import { git } from './git.js';
import { go } from './go.js';
import { gradle } from './gradle.js';
import { install } from './install.js';
import { jest } from './jest.js';
import { jsonReport } from './json-report.js';
import { listing } from './listing.js';
import { make } from './make.js';
import { maven } from './maven.js';
import { mocha } from './mocha.js';
import { mypy } from './mypy.js';
import { nodeTest } from './node-test.js';
import { pytest } from './pytest.js';
import { ruff } from './ruff.js';
import { terraform } from './terraform.js';
import { traces } from './traces.js';
import { tsc } from './tsc.js';
import { unittest } from './unittest.js';
import { vitest } from './vitest.js';

/** In the order in which they run. Those for quoted files come first, since a quoted error is not a failure. */
export const TOOLS: readonly Tool[] = [
  listing,
  diff,
  git,
  jsonReport,
  traces,
  pytest,
  unittest,
  vitest,
  jest,
  mocha,
  nodeTest,
  go,
  cargo,
  maven,
  gradle,
  tsc,
  eslint,
  mypy,
  ruff,
  compiler,
  make,
  install,
  terraform,
  containers,
];
