import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseSummary, summaryBody } from '../../src/states/summary.js';

const OPENING = 'This session is being continued from a previous conversation that ran out of context.';
const COVERS = 'The summary below covers the earlier portion of the conversation.';
const BODY = '1. Primary Request and Intent:\n   Move sign-in to tokens.';

const texts = (summary: string): string[] => parseSummary(summary).map((item) => item.text);
const kinds = (summary: string): string[] => parseSummary(summary).map((item) => item.kind);

describe('summaryBody', () => {
  it.each([
    [
      'Claude Code 1.0',
      `${OPENING} The conversation is summarized below:\nAnalysis:\nLet me think.\n\nSummary:\n${BODY}\nPlease continue the conversation from where we left it off.`,
    ],
    [
      'current Claude Code',
      `${OPENING} ${COVERS}\n\n<system-reminder>\nBash\n</system-reminder>\nSummary:\n${BODY}\n\nIf you need specific details from before compaction, read: /x\n\nThe messages after this summary are recent.`,
    ],
    ['tags', `<analysis>\nThinking.\n</analysis>\n\n<summary>\n${BODY}\n</summary>`],
    ['Analysis with no Summary line', `Analysis:\nThinking.\n\n${BODY}`],
    [
      'Codex',
      `Another language model started to solve this problem. Use it to assist with your own analysis:\n${BODY}`,
    ],
    ['CRLF', `${OPENING} ${COVERS}\n\nSummary:\n${BODY}`.replaceAll('\n', '\r\n')],
    ['no wrapper', BODY],
  ])('unwraps %s', (_, wrapped) => expect(summaryBody(wrapped)).toBe(BODY));

  it('keeps an Analysis that is all there is', () => {
    expect(summaryBody('Analysis:\nThe cache is cold.')).toContain('The cache is cold.');
  });

  it('keeps a quoted trailer', () => {
    const body = '- "Please continue the conversation from where we left it off"\n- Rotate tokens';
    expect(summaryBody(body)).toBe(body);
  });
});

describe('parseSummary', () => {
  it.each([
    '7. Pending Tasks:',
    '7. **Pending Tasks**:',
    '**7. Pending Tasks:**',
    '7. Pending Tasks (from task list):',
    '## 7. Pending tasks',
    '### Next Steps',
    '**Remaining work**',
    'TODO:',
    '## 待办事项',
  ])('knows the heading %s', (heading) => {
    expect(parseSummary(`${heading}\n- Rotate tokens`)).toMatchObject([{ text: 'Rotate tokens', kind: 'todo' }]);
  });

  it('keeps a bullet with its children and code, and finds no heading inside a fence', () => {
    const item = 'auth/clock.py gives the time to all the views\n  - Has a zone\n    ```py\n    # Next steps\n    ```';
    expect(parseSummary(`## Files\n- ${item}\n- auth/views.py`)).toMatchObject([
      { text: item, section: 'Files', kind: 'file' },
      { text: 'auth/views.py', section: 'Files' },
    ]);
  });

  it('does not let an unclosed fence swallow the rest', () => {
    expect(kinds('```js\nlet a\n\n## Next\n- Ship').at(-1)).toBe('todo');
  });

  it('ends a section at an unknown heading of the same rank, but not at a lower one', () => {
    expect(kinds('## Next\n### Backend\n- Ship\n## Architecture\n- Two queues')).toEqual(['todo', 'fact']);
    expect(kinds('**Next steps**\n- Ship\n\n**Architecture**\n- Two queues')).toEqual(['todo', 'fact']);
  });

  it('splits prose into sentences that stand alone', () => {
    expect(
      texts('Keys live in\nthe vault. It is slow. The user said "Stop. Think." about `a. B`, e.g. Redis.'),
    ).toEqual(['Keys live in the vault. It is slow.', 'The user said "Stop. Think." about `a. B`, e.g. Redis.']);
    expect(texts('令牌保存在数据库。不要修改旧的导出文件。')).toHaveLength(2);
  });

  it('keeps a list under its lead-in', () => {
    expect(parseSummary('The user said never to:\n- push\n- rebase')).toMatchObject([
      { text: 'The user said never to:\n  - push\n  - rebase', kind: 'user' },
    ]);
  });

  it.each([
    ['The user wants no mocks for the database', 'user'],
    ['不要修改旧的导出文件', 'user'],
    ['Caching keys in Redis was undone: workers saw old keys', 'tried'],
    ['test_refresh_expiry is still failing', 'failing'],
    ['The import error was fixed by pinning six', 'error'],
    ['Check with `make lint && pytest -q`', 'command'],
    ['auth/rotate.py: detects a reused token', 'file'],
    ['Rotation is not yet implemented', 'todo'],
    ['The parser never allocates', 'fact'],
    ['Example:\n  ```\n  const lifetime = minutes(15) + grace;\n  ```', 'code'],
  ])('reads %j as %s', (bullet, kind) => expect(kinds(`- ${bullet}`)).toEqual([kind]));

  it('loses no word', () => {
    const bit = fc.constantFrom('\n', '\n\n', '\n- ', '\n    - ', '\n```\n', '. ', ':', ' ', '`', '"', '(');
    fc.assert(
      fc.property(fc.array(bit, { maxLength: 60 }), (bits) => {
        const all = parseSummary(bits.map((each, at) => `W${at}x${each}`).join('')).map((item) => item.text);
        bits.forEach((_, at) => expect(all.join()).toContain(`W${at}x`));
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});
