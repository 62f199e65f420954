import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { editJson, parseJson } from '../../src/io/edit-json.js';
import { editToml, parseToml } from '../../src/io/edit-toml.js';

describe('JSON', () => {
  test.each([
    ['comments on every side', '// top\n{\n  "a": [\n    1 // one\n    // below\n  ] // after a\n  /* last */\n}\n'],
    ['trailing commas', '{\n  "a": [\n    1,\n  ],\n}\n'],
    ['tabs and CRLF', '{\r\n\t"a": [\r\n\t\t1\r\n\t]\r\n}'],
    ['one line', '{"a":[1]}'],
    ['one line with blanks', '{ "a": [ 1 ] }'],
    ['an empty list', '{\n    "a": []\n}\n'],
    ['a list that holds only a comment', '{\n  "a": [\n    // none yet\n  ]\n}\n'],
  ])('with %s, what is added comes out without a trace', (_, text) => {
    const { a } = parseJson(text);
    const added = editJson(editJson(text, ['a', a.length], { x: 'y' }), ['b', 'c'], [2]);
    expect(parseJson(added)).toEqual({ a: [...a, { x: 'y' }], b: { c: [2] } });
    expect(/(?<!\r)\n/.test(added) && text.includes('\r')).toBe(false);
    expect(editJson(editJson(added, ['a', a.length], undefined), ['b'], undefined)).toBe(text);
  });

  test('removing any key keeps the others and every comment', () => {
    const gap = fc.constantFrom('', ' ', '\n  ', ' // note\n', ' /* note */ ');
    fc.assert(
      fc.property(fc.array(fc.tuple(gap, gap), { minLength: 1, maxLength: 4 }), fc.nat(), (gaps, pick) => {
        const text = `{${gaps.map(([before, after], index) => `${before}"k${index}": ${index}${after}`).join(',')}}`;
        const key = `k${pick % gaps.length}`;
        const edited = editJson(text, [key], undefined);
        expect(parseJson(edited)).toEqual({ ...parseJson(text), [key]: undefined });
        expect(edited.match(/note/g)).toEqual(text.match(/note/g));
      }),
      { numRuns: 500 },
    );
  });
});

describe('TOML', () => {
  const server = { command: 'node', args: ['a b', 'mcp'], env: { A: 'b' } };

  test.each([
    ['nothing', ''],
    ['sections and comments', '# mine\nmodel = "x" # best\n\n[mcp_servers.other] # o\ncommand = \'y\'\n# the end\n'],
    ['no last line break', 'model = "x"\n# tail'],
    ['a header in a string', 'a = """\n[mcp_servers.ours]\nb = 1\n"""\n[projects."/a=b"]\n"c=d" = 1\n'],
    ['CRLF', 'model = "x"\r\n'],
    ['an inline table', 'mcp_servers = { a = { command = "z" } }\n'],
    [
      'dotted keys, a date and a huge number',
      'mcp_servers.a.command = "z"\nat = 2026-08-19\nn = 9223372036854775807\n',
    ],
  ])('with %s, a table comes out without a trace', (_, text) => {
    const added = editToml(text, ['mcp_servers', 'ours'], server);
    expect(parseToml(added).mcp_servers.ours).toEqual(server);
    const changed = editToml(added, ['mcp_servers', 'ours'], { ...server, args: ['mcp', '-x'] });
    expect(parseToml(changed).mcp_servers.ours.args).toEqual(['mcp', '-x']);
    for (const each of [added, changed]) expect(editToml(each, ['mcp_servers', 'ours'], undefined)).toBe(text);
  });

  test('the comments around and within what is changed or removed stay', () => {
    const text = '# above\n[ours]\na = 1\n# within\nb = 2\n\n# about next\n[next]\n';
    const commentsAfter = (...edit) => editToml(text, ...edit).match(/#.*/g);
    for (const edit of [
      [['ours'], undefined],
      [['ours', 'b'], undefined],
      [['ours'], { a: 1 }],
    ])
      expect(commentsAfter(...edit)).toEqual(['# above', '# within', '# about next']);
  });

  test('a table that loses a nested key and gains a nested table is still written', () => {
    const text = '[ours]\na = 1\n\n[ours.env]\nA = "a"\n# about B\nB = "b"\n\n# about next\n[next]\n';
    for (const ours of [{ a: 1, env: { A: 'a' } }, { a: 2 }, { a: 1, env: { C: 'c' }, more: { d: 1 } }]) {
      const edited = editToml(text, ['ours'], ours);
      expect([parseToml(edited).ours, edited.match(/#.*/g)]).toEqual([ours, ['# about B', '# about next']]);
    }
  });

  test('an item joins a list that has comments', () => {
    const text = '[box]\nroots = [\n  "/a", # first\n]\n';
    const added = editToml(text, ['box', 'roots', 1], '/b');
    expect(added).toBe('[box]\nroots = [\n  "/a", # first\n  "/b",\n]\n');
    expect(editToml(added, ['box', 'roots', 1], undefined)).toBe(text);
  });
});
