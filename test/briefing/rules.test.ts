import { expect, it } from 'vitest';
import { standingRules } from '../../src/briefing/rules.js';

it.each([
  'Never edit files in migrations/ by hand.',
  'please always run `make lint` before a commit',
  'Require a ticket, and don’t ever log passport numbers.',
  'Do NOT touch the legacy exporter',
  'we should not write to the shared cache',
  'no mocks for Postgres please, use the test container.',
  'And I push myself, you only commit.',
  'The mobile app has to keep working.',
  'From now on, squash before merging.',
  '- **Never** deploy until I say so',
  'Rules: tabs, small commits.',
  '不要修改旧的导出文件。',
])('%s is a standing rule', (rule) => expect(standingRules(`Add winter fares. ${rule}`)).toEqual([rule]));

it.each([
  "Look at the timetable, don't change the parser yet.",
  "don't commit",
  'Review the diff. Do not modify any files.',
  "don't run it",
  "Don't edit the schema, just tell me what is wrong.",
  "I don't think that is the cause",
  "don't forget the changelog",
  "push it, don't do a release",
  'never mind',
  'it retries and never stops',
  'the job hangs, always failing on CI',
  'should we always retry?',
  'the banner says "Never share your password"',
  'see:\n```\n// Never call this twice\nAlways lock first\n```',
  '> Never use the old client.',
  'fares.go:12: do not compare errors with ==',
])('%s holds none', (text) => expect(standingRules(text)).toEqual([]));
