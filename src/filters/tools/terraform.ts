import { RANK, type Line, type Sheet, type Tool } from '../sheet.js';

const RESOURCE = /^ {2}# \S.* (?:will be|must be|has been|has changed|has moved|is tainted)/;
const DESTRUCTIVE = /destroyed|replaced|deleted/;
const PROGRESS =
  /: (?:Refreshing state|Reading\.\.\.|Read complete|Still \w+\.\.\.|(?:Creating|Modifying|Destroying)\.\.\.|(?:Creation|Modifications) complete)|^\w+ (?:used the selected providers|will perform the following)|^plan\. Resource actions|^(?: {2}[+~-]|-\/\+|\+\/-| <=) (?:create|update|destroy|read)\b|^Note: You didn't use the -out|^guarantee to take exactly|^[╷╵│]$/;

/** Terraform and OpenTofu. What a plan would destroy always stays. */
export const terraform: Tool = {
  name: 'terraform',
  rules: [
    { key: 'terraform.progress', description: 'Refreshes, progress and the legend' },
    { key: 'terraform.resources', description: 'Resources named for each action that destroys nothing', limit: 8 },
    {
      key: 'terraform.attributes',
      description: 'Attributes, but for those that force a replacement and the first changes',
    },
  ],
  applies: (sheet) => sheet.ran(/^(?:terraform|tofu|terragrunt)\b/) || sheet.shows(/^Plan: \d+ to (?:add|import)/m),
  read(sheet) {
    sheet.keepAll(/^(?:Plan: \d+ to |(?:Apply|Destroy) complete!|No changes\.)/, RANK.total);
    const resources = sheet.open().filter(({ head }) => RESOURCE.test(head));
    const created = resources.filter(({ head }) => head.endsWith('created'));
    const others = resources.filter(({ head }) => !head.endsWith('created') && !DESTRUCTIVE.test(head));
    sheet.keep(
      resources.filter(({ head }) => DESTRUCTIVE.test(head)),
      RANK.error,
    );
    sheet.cap(created, 'terraform.resources', RANK.odd, 'to create');
    sheet.cap(others, 'terraform.resources', RANK.odd, 'to change');
    const shown = new Set<string>();
    for (const resource of resources) readAttributes(sheet, resource, shown);
    sheet.cutAll(PROGRESS, 'terraform.progress');
    sheet.keepAll(/^│ {1,9}(?!Error: )\S/, RANK.odd);
  },
};

/** Shows the first change to each attribute, so that the one resource that changes something else stands out. */
function readAttributes(sheet: Sheet, resource: Line, shown: Set<string>): void {
  const body = sheet.following(resource, ({ head }) => /^$|^[ +-]/.test(head) && !RESOURCE.test(head));
  for (const line of body) {
    const name = /^ +[~-] (\S+) += .* -> (?!\(known after)/.exec(line.head)?.[1];
    const isNew = name !== undefined && !resource.head.endsWith('destroyed') && shown.size < shown.add(name).size;
    if (/# forces replacement|^ {2}# \(because/.test(line.head)) sheet.keep(line, RANK.context);
    else if (isNew) {
      sheet.keep(line, RANK.odd);
      sheet.restore(resource, RANK.odd);
    }
  }
  sheet.cut(body, 'terraform.attributes');
}
