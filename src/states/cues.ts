/** A cue is wording that suggests a rule. This weight means almost surely a rule; less means a preference. */
export const FIRM_CUE = 3;

const NOT_AN_ORDER = '(?<!\\b(?:i|we|they|it|that|which|who|why|but|still|tests|commits|changes) )';
const CUES: [number, RegExp][] = [
  [
    FIRM_CUE,
    anyOf(
      '(?<!\\b(?:was|were|is|are|has|have|had|it|i) )(?:never(?! ?mind| \\w+ed\\b)|always(?! \\w+(?:ed|[^s]s|ing)\\b))',
      "must(?:n't)?(?! have| be (?:a|an|the|some\\w*)\\b)",
      `${NOT_AN_ORDER}(?:do not|don'?t)(?! (?:know|think|see|understand|worry|care|have|mind|get|remember|work|we|you|i)\\b)`,
      "(?:do not|don'?t|does not|doesn't) want",
      "(?:should|shall|may) not|shouldn't(?! (?:we|it|that|this)\\b)",
      '(?:told|asked|instructed) (?:\\w+ )?not to',
      'from now on|going forward|at all times|under no circumstances|ground rules?|off[- ]limits|hands off',
      'forbid(?:s|den)?|forbade|prohibit(?:s|ed)|not allowed|banned',
      '(?:add|use|wants?|make|introduce|with) no|no new (?:\\w+ )?(?:dependenc|librar|package)\\w+|no more \\w+ing',
      'no \\w+(?: \\w+){0,5},? please|please,? no|without (?:any |new |adding |touching |changing |breaking )',
      '(?:has|have|needs?) to (?:stay|keep|remain)|only (?:ever|use)|use only|stop \\w+ing|leave \\S+(?: \\S+){0,3} alone',
      'keep (?:all|every)|all \\w+ stays?',
    ),
  ],
  [
    FIRM_CUE,
    /不要|不得|不能|不准|禁止|必须|必須|务必|始终|永远|決して|絶対|必ず|ないで|하지 ?마|금지|반드시|никогда|всегда|нельзя/i,
  ],
  [FIRM_CUE, anyOf('niemals|auf keinen fall|jamais|toujours|nunca|siempre')],
  [
    2,
    anyOf(
      'prefer(?:s|red|ence)?|avoid|make sure|be sure|remember to|insist(?:s|ed)?|requires?|required|stick (?:to|with)',
      'every time|each time|whenever|(?<!from )before (?:you |every |each |any )?(?:commit|push|merg|finish|consider|complet)\\w*',
      "myself|rejected|rejecting|refused|pushed back|objected|too? (?:much|big|risky)|(?:doesn't|does not|no) need",
    ),
  ],
  [2, /(?:^|["“])(?:no|nope|stop|wait(?=,)|hold on)\b(?! (?:new|errors?|further|explicit|other)\b)/i],
  [1, anyOf("instead|rather than|only|should|keep|without|i want|i'd like|let's (?:go with|use|drop)|for now")],
];
export const QUESTION = /[?？]["”')]{0,2}$/;
/** Only this much of each end of a message is read, since the middle of a long one is usually pasted. */
const END_CHARACTERS = 2000;

/** How much a text reads like a standing rule or constraint of the user; 0 for not at all. */
export function cueWeight(text: string): number {
  const ends =
    text.length > 2 * END_CHARACTERS ? `${text.slice(0, END_CHARACTERS)}\n${text.slice(-END_CHARACTERS)}` : text;
  const prose = ends.replace(/```[^]*?```|`[^`\n]*`/g, 'it_').replaceAll('’', "'");
  let weight = 0;
  for (const sentence of prose.split(/(?<=[.!?])\s|(?<=[。？])|\n/)) {
    const found = CUES.find(([, pattern]) => pattern.test(sentence))?.[0] ?? 0;
    weight = Math.max(weight, QUESTION.test(sentence.trim()) ? Math.min(found, 1) : found);
  }
  return weight;
}

/** A case-insensitive pattern for any of these phrases as whole words. */
export function anyOf(...phrases: string[]): RegExp {
  return new RegExp(`\\b(?:${phrases.join('|')})\\b`, 'i');
}
