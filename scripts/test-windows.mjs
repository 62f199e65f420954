// Runs the Windows tests: Windows' Node under Wine, cut off from the network and the real home.
// Arguments go to vitest: npm run test:windows -- -t shim
import { runIsolated } from '../test/real-hosts/rig/isolation.mjs';
import { fetchWindowsNode } from '../test/windows/wine.mjs';
import { requireTools } from './system-tools.mjs';

try {
  requireTools('windows');
  if (process.arch !== 'x64') throw new Error("The windows tests need an x64 processor, for Windows' Node.");
  fetchWindowsNode();
  const vitest = ['node_modules/vitest/vitest.mjs', 'run', '--project', 'windows'];
  process.exitCode = runIsolated([...vitest, ...process.argv.slice(2)]);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
