import { expect, test } from 'vitest';
import { parseSummary, summaryBody } from '../../src/states/summary.js';

const kindsOf = (text) => parseSummary(text).map(({ kind, text }) => [kind, text]);

test("pi's summary, with a split turn and its lists of files", () => {
  const text = `## Constraints & Preferences\n- (none)\n\n## Progress\n### Done\n- [x] Rounded fares.\n\n### In Progress\n- [ ] Berths.
\n---\n\n**Turn Context (split turn):**\n\n## Original Request\nList the piers.\n\n## Context Needed to Continue\n- There are nine.
\n<read-files>\nsrc/a.js\nMakefile\n</read-files>\n\n<modified-files>\nsrc/b.js\n</modified-files>`;
  expect(kindsOf(text)).toEqual([
    ['fact', '[x] Rounded fares.'],
    ['todo', '[ ] Berths.'],
    ['request', 'List the piers.'],
    ['fact', 'There are nine.'],
    ['file', 'src/a.js'],
    ['file', 'Makefile'],
    ['file', 'src/b.js'],
  ]);
});

test("OpenCode's rules lie among its details", () => {
  const text = `## Important Details\n- No new dependencies.\n- Keep the signature of total().\n- Prices are floats.
## Work State\n### Active\n- Rounding.\n### Blocked\n- Postgres is down.\n## Next Move\n1. Commit.`;
  expect(kindsOf(text).map(([kind]) => kind)).toEqual(['user', 'user', 'fact', 'todo', 'failing', 'todo']);
});

test("Copilot CLI's checkpoint", () => {
  const elements = { overview: 'Ship.', history: '1. Asked', next_steps: '- Test `<b>`', checkpoint_title: 'Shipping' };
  const text = Object.entries(elements).map(([tag, content]) => `<${tag}>\n${content}\n</${tag}>`);
  expect(summaryBody(text.join('\n'))).toBe(
    '## Goal\nShip.\n\n## Recent actions\n1. Asked\n\n## Next steps\n- Test `<b>`',
  );
});

test("Gemini CLI's snapshot, which is not quite XML", () => {
  const text = `<scratchpad>\nThinking about <state_snapshot> first.\n</scratchpad>\n\`\`\`xml\n<state_snapshot>
    <overall_goal>Fix a < b && c.</overall_goal>
    <active_constraints>
        <!-- Rules go here. -->
        - Tabs in every Vec<string>.
          - Even in tests.
    </active_constraints>
    <task_state>
        1. [DONE] Find the cause.
        2. [TODO] Commit.`;
  expect(kindsOf(text.replaceAll('\n', '\r\n'))).toEqual([
    ['request', 'Fix a < b && c.'],
    ['user', 'Tabs in every Vec<string>.\n  - Even in tests.'],
    ['fact', '[DONE] Find the cause.'],
    ['todo', '[TODO] Commit.'],
  ]);
});

test('a snapshot that another summary quotes stays as it is', () => {
  const text = '## Notes\nGemini writes:\n<state_snapshot>\n<overall_goal>x</overall_goal>\n</state_snapshot>';
  expect(summaryBody(text)).toBe(text);
});
