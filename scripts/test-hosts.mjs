// Runs the tests that need the real hosts, cut off from the network and the real home.
// Arguments go to vitest: npm run test:hosts -- claude
import { installCopilot } from '../test/real-hosts/rig/install-copilot.mjs';
import { installOpenCode2 } from '../test/real-hosts/rig/install-opencode2.mjs';
import { installOtherHosts } from '../test/real-hosts/rig/install-others.mjs';
import { installHosts } from '../test/real-hosts/rig/install.mjs';
import { runIsolated } from '../test/real-hosts/rig/isolation.mjs';
import { requireTools } from './system-tools.mjs';

try {
  requireTools('hosts');
  installHosts();
  installOtherHosts();
  installOpenCode2();
  installCopilot();
  const vitest = ['node_modules/vitest/vitest.mjs', 'run', '--project', 'hosts'];
  process.exitCode = runIsolated([...vitest, ...process.argv.slice(2)]);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
