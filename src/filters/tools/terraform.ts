import { RANK, type Line, type OutputLines, type Tool } from '../output-lines.js';

const RESOURCE = /^ {2}# \S.* (?:will be|must be|has been|has changed|has moved|is tainted)/;
const DESTRUCTIVE = /destroyed|replaced|deleted/;
const PROGRESS =
  /: (?:Refreshing state|Reading\.\.\.|Read complete|Still \w+\.\.\.|(?:Creating|Modifying|Destroying)\.\.\.|(?:Creation|Modifications) complete)|^\w+ (?:used the selected providers|will perform the following)|^plan\. Resource actions|^(?: {2}[+~-]|-\/\+|\+\/-| <=) (?:create|update|destroy|read)\b|^Note: You didn't use the -out|^guarantee to take exactly|^[╷╵│]$/;

/** Terraform and OpenTofu. What a plan would destroy always stays. */
export const terraform: Tool = {
  name: 'terraform',
  rules: [{ key: 'terraform.progress' }, { key: 'terraform.resources', limit: 8 }, { key: 'terraform.attributes' }],
  applies: (output) => output.ran(/^(?:terraform|tofu|terragrunt)\b/) || output.shows(/^Plan: \d+ to (?:add|import)/m),
  read(output) {
    output.keepAll(/^(?:Plan: \d+ to |(?:Apply|Destroy) complete!|No changes\.)/, RANK.total);
    const resources = output.undecided(RESOURCE);
    const created = resources.filter(({ head }) => head.endsWith('created'));
    const others = resources.filter(({ head }) => !head.endsWith('created') && !DESTRUCTIVE.test(head));
    for (const line of resources) if (DESTRUCTIVE.test(line.head)) output.keep(line, RANK.error);
    output.cap(created, 'terraform.resources', RANK.unusual, 'to create');
    output.cap(others, 'terraform.resources', RANK.unusual, 'to change');
    const shown = new Set<string>();
    for (const resource of resources) readAttributes(output, resource, shown);
    output.cutAll(PROGRESS, 'terraform.progress');
    output.keepAll(/^│ {1,9}(?!Error: )\S/, RANK.unusual);
  },
};

/** Shows the first change to each attribute, so that the one resource that changes something else stands out. */
function readAttributes(output: OutputLines, resource: Line, shown: Set<string>): void {
  const body = output.following(resource, ({ head }) => /^$|^[ +-]/.test(head) && !RESOURCE.test(head));
  for (const line of body) {
    const name = /^ +[~-] (\S+) += .* -> (?!\(known after)/.exec(line.head)?.[1];
    const isNew = name !== undefined && !resource.head.endsWith('destroyed') && !shown.has(name);
    if (isNew) shown.add(name);
    if (/# forces replacement|^ {2}# \(because/.test(line.head)) output.keep(line, RANK.context);
    else if (isNew) {
      output.keep(line, RANK.unusual);
      output.restore(resource, RANK.unusual);
    }
  }
  output.cut(body, 'terraform.attributes');
}
