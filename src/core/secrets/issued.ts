/** Tokens that are recognised by their issuer's prefix. */
import type { Rule } from './rule.js';

/** In escaped JSON or a URL, the `n` of `\n` and the `D` of `%3D` are no part of the word after them. */
const WORD_START = /(?:^|\W|\\[nrt]|%[\dA-Fa-f]{2}|\\u[\dA-Fa-f]{4})/.source;

const SHAPES: [prefixes: string, rest: RegExp][] = [
  ['ghp_ gho_ ghu_ ghs_ ghr_ npm_ hf_ gsk_ r8_ ntn_ pul- sbp_ pplx- xai-', /[A-Za-z\d]{30,}/],
  ['github_pat_', /\w{40,}/],
  ['glpat- glptt- glrt- gldt- glcbt- gloas- ya29. GOCSPX-', /[\w-]{20,}/],
  ['sk-', /(?=[\w-]{0,80}\d)(?:(?:ant|proj|svcacct|admin|or|lf)-[\w-]{20,}|[A-Za-z\d]{20,})/],
  ['sk_live_ sk_test_ rk_live_ rk_test_', /[A-Za-z\d]{16,}/],
  ['whsec_', /[A-Za-z\d]{24,}/],
  ['AKIA ASIA', /[A-Z\d]{16}\b/],
  ['AIza', /[\w-]{35}/],
  ['xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp-', /[A-Za-z\d-]{10,}/],
  ['pypi-AgE', /[\w-]{40,}/],
  ['SG.', /[\w-]{20,24}\.[\w-]{39,50}/],
  ['shpat_ shpca_ shppa_ shpss_ doo_v1_ dop_v1_ dor_v1_ dapi rubygems_', /[a-f\d]{32,}/],
  [
    'dckr_pat_ lin_api_ glsa_ sb_secret_ sntrys_ sntryu_ pscale_tkn_ pscale_pw_ hvs. hvb. tskey- PMAK- ATATT3',
    /[\w-]{24,}/,
  ],
  ['AGE-SECRET-KEY-1', /[A-Z\d]{50,}/],
  // The look-behind keeps a long run of `-eyJ` from being read again at each one.
  ['eyJ', /(?<!eyJ[\w-]{0,20}eyJ)[\w-]{8,2000}\.eyJ[\w-]{8,8000}\.[\w-]{8,}/],
  // A private key's PEM file, itself encoded in base64.
  ['LS0tLS1CRUdJTi', /(?:BQUklWQVRF|BSU0EgUFJJVkFUR|BFQyBQUklWQVRF|BPUEVOU1NI)[A-Za-z\d+/=]{16,}/],
];

export const ISSUED_RULES: Rule[] = SHAPES.map(([prefixes, rest]) => ({
  triggers: prefixes.toLowerCase().split(' '),
  pattern: new RegExp(
    `(?<=${WORD_START}(?:${prefixes.replaceAll('.', '\\.').replaceAll(' ', '|')}))${rest.source}`,
    'y',
  ),
  isPrefix: true,
}));
