import { indentWidth, RANK, type Tool } from '../output-lines.js';

const PROGRESS =
  /^#\d+ (?:DONE |CACHED$|sha256:|extracting |transferring |resolve |exporting |writing image|naming to|\[internal\]|\.\.\.$)|^ ?[\da-f]{12}:? (?:Pulling|Waiting|Download|Verifying|Extracting|Pull complete|Already exists|Pushed|Preparing|Layer already)|^ ---> |^Removing intermediate container/;
const INCIDENTAL_FIELD = /^ *(?:Annotations|Tolerations|IPs|Container ID|Image ID|kube-api-access-\w+):|: +<none>$/;
const STATE =
  /^(?:Name|Namespace|Status|Reason|Message|Replicas|Events):|^ {4,6}(?:State|Last State|Reason|Message|Exit Code|Ready|Restart Count|Image|Limits|memory):|^ {2}(?:\S+ +False\b|[\w-]+:$)/;

/** Docker builds and pulls, and `kubectl describe`. Container logs are left to the other filters. */
export const containers: Tool = {
  name: 'containers',
  rules: [{ key: 'containers.progress' }, { key: 'containers.fields' }],
  applies: (output) => output.ran(/^(?:docker|podman|kubectl|oc)\b/) || output.shows(/^#\d+ \[internal\] |^Events:/m),
  read(output) {
    output.cutAll(PROGRESS, 'containers.progress');
    if (!output.shows(/^Name: {2}/m)) return;
    output.keepAll(/^ +Warning {2}/, RANK.error);
    output.keepAll(STATE, RANK.context);
    for (const field of output.undecided(INCIDENTAL_FIELD)) {
      const value = output.following(field, (next) => indentWidth(next) > indentWidth(field));
      output.cut([field, ...value], 'containers.fields');
    }
  },
};
