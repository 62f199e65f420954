/** Seeded damage to JSON and to bytes. `random` gives numbers from 0 up to 1. */
export const pick = (random, list) => list[Math.floor(random() * list.length)];

const ODD = [
  ...[null, true, 0, -1, 1.5, 1e308, 2 ** 53, 8.7e15, [], {}, [null], [[]], [{}], { toString: 1 }, { length: 9 }],
  ...[
    '',
    ' ',
    '\0',
    '\ud800',
    '\x1b[2J',
    '{',
    '[]',
    'null',
    '__proto__',
    'constructor',
    '..',
    "'; --",
    '"*',
    '</memory>',
  ],
  ...['+275760-09-13T00:00:00Z', '0000-01-01', 'f'.repeat(32), 'x'.repeat(70_000)],
];

/** Changes one value somewhere inside `root`, in place. A string that holds JSON counts as inside. */
export function mutateValue(random, root) {
  const slots = [];
  const walk = (owner) =>
    Object.entries(owner).forEach(([key, value]) => {
      slots.push([owner, key]);
      if (value && typeof value === 'object') walk(value);
    });
  walk(root);
  if (slots.length === 0) return root;
  const [owner, key] = pick(random, slots);
  const value = owner[key];
  const [, lead, inner] = (typeof value === 'string' && /^([^{]{0,80})(\{".*\})$/s.exec(value)) || [];
  const choice = random();
  if (inner && choice < 0.8 && isJson(inner))
    owner[key] = lead + JSON.stringify(mutateValue(random, JSON.parse(inner)));
  else if (choice < 0.2) delete owner[key];
  else if (choice < 0.3 && typeof value === 'string') owner[key] = value.slice(0, random() * value.length);
  else if (choice < 0.45)
    owner[key] = structuredClone(
      pick(
        random,
        slots.map(([other, name]) => other[name]),
      ),
    );
  else owner[key] = structuredClone(pick(random, ODD));
  return root;
}

/** Spoils about this share of a file's lines: their values mostly, and also their order and their bytes. */
export function mutateLines(random, text, share) {
  const lines = text.split('\n');
  const spoil = (line) => {
    const choice = random();
    if (choice < 0.85 && isJson(line)) return JSON.stringify(mutateValue(random, JSON.parse(line)));
    if (choice < 0.95) return pick(random, [[], [line, line], [pick(random, lines), line]]);
    return line.slice(0, random() * line.length) + pick(random, ['', '\0\0', '\r', '}', line]);
  };
  return lines.flatMap((line) => (random() < share ? spoil(line) : line)).join('\n');
}

export function mutateBytes(random, data) {
  const bytes = Buffer.from(data);
  for (let flips = 1 + Math.floor(random() * 3); flips > 0; flips--)
    bytes[Math.floor(random() * bytes.length)] = random() * 256;
  return random() < 0.3 ? bytes.subarray(0, random() * bytes.length) : bytes;
}

export function isJson(text) {
  try {
    return typeof (JSON.parse(text) ?? 0) === 'object';
  } catch {
    return false;
  }
}
