// Records fixtures/ again with the real hosts: node scripts/record-fixtures.mjs [name...]
import { STORIES } from '../test/real-hosts/recording/stories.mjs';
import { installCopilot } from '../test/real-hosts/rig/install-copilot.mjs';
import { installOpenCode2 } from '../test/real-hosts/rig/install-opencode2.mjs';
import { installOtherHosts } from '../test/real-hosts/rig/install-others.mjs';
import { installHosts } from '../test/real-hosts/rig/install.mjs';
import { runIsolated } from '../test/real-hosts/rig/isolation.mjs';

const known = Object.keys(STORIES);
const names = process.argv.length > 2 ? process.argv.slice(2) : known;

try {
  const unknown = names.find((name) => !known.includes(name));
  if (unknown) throw new Error(`There is no fixture "${unknown}". Choose from: ${known.join(', ')}`);
  installHosts();
  installOtherHosts();
  installOpenCode2();
  installCopilot();
  for (const name of names) {
    // Namespaces of its own give each story an empty /home/dev.
    if (runIsolated(['test/real-hosts/recording/record.mjs', name]) !== 0) throw new Error(`Could not record ${name}.`);
  }
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
