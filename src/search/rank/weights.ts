/**
 * The tuned numbers of ranking. They were chosen with the default model, on the data of the `recall`, `locomo` and
 * `outputs` benchmarks and on similar outputs. Run those after changing one: see docs/performance.md.
 */
export const WEIGHTS = {
  /** The cosine that any two texts reach, and that of a close match. */
  noiseCosine: 0.1,
  closeCosine: 0.55,
  cosine: 2.3,
  bm25: 0.8,
  /** Added if the record contains all of the query's identifiers. */
  identifier: 2,
  /** A name in more records than this, as `GitHub` is, singles none of them out, and counts less in proportion. */
  rareIdentifierHits: 50,
  /** The coverage at which BM25 counts about half. A long output contains a few words of any query. */
  halfCoverage: { message: 0.3, other: 0.5 },
  /** BM25 and cosines both overrate short messages, so one below `fullBytes` is scaled down. */
  shortMessage: { fullBytes: 250, exponent: 0.2, minFactor: 0.75 },
  /** By offset, from -2 to 2: the share of a message's score, and of its matched terms, that a neighbour gets. */
  neighbourScore: [0.1, 0.2, 0, 0.2, 0.2],
  neighbourTerms: [0.5, 0.6, 0, 1, 0.7],
  neighbourCoverage: 1.3,
  /** Above this size, a message shares less with its neighbours. */
  neighbourBytes: 400,
  // Factors on a record's score.
  substantive: 1.25,
  askedSpeaker: 2,
  inPeriod: 1.7,
  undone: 0.5,
  superseded: 0.7,
  openFailure: 1.1,
  askedOutcome: 1.3,
  /** A record of another kind than was asked for scores at most this share of the lowest of that kind. */
  otherKind: 0.5,
  /** Shares of the best score: above the first, a match is a candidate for "latest"; below the second, it is dropped. */
  nearBest: 0.85,
  cutoff: 0.06,
} as const;

/** The terms of the cosine threshold below which a query finds nothing. See `hasRelevantMatch`. */
export const RELEVANCE = {
  minCosine: 0.24,
  identifierCosine: 0.5,
  chanceBase: 0.14,
  chancePerTenfold: 0.06,
  smallStore: 200,
  shortQueryTerms: 3,
  shortQuery: 0.07,
  longQuery: -0.1,
  knownTerms: 0.12,
} as const;
