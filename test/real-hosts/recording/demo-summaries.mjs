/** The demo's text states, n4 to n6. Each keeps less of the past than the one before. */
export const SUMMARIES = {
  afterRedis: `## Goal
Move sign-in from cookies to tokens, on branch \`tokens\`, without breaking the mobile app.

## Constraints
- The user wants no mocks for Postgres; use the test container.
- Never push. The user pushes; the agent only commits.

## Progress
- \`src/tokens.js\` issues access tokens.
- Access tokens last 30 minutes.

## Tried and given up
- Caching signing keys in Redis (\`src/keys.js\`) was undone: workers kept the retired key after a rotation.

## Commands
- Run \`npm run check:rotation\` after any change to key handling.

## Next steps
- Find another way to speed up verifying.
- Rotate refresh tokens on use.`,

  afterReview: `## Goal
Move sign-in from cookies to tokens, on branch \`tokens\`.

## Constraints
- The user wants no mocks for Postgres; use the test container.

## Progress
- \`src/tokens.js\` issues access tokens.
- Access tokens last 15 minutes.
- The security review set \`ACCESS_MINUTES\`; committed as "Shorten access tokens to 15 minutes".

## Tried and given up
- Caching signing keys in Redis (\`src/keys.js\`) was undone: workers kept the retired key after a rotation.

## Next steps
- Rotate refresh tokens on use.`,

  afterRefresh: `## Goal
Finish token sign-in: a refresh token works once, and reuse signs the user out everywhere.

## Progress
- Access tokens last 15 minutes.
- \`src/refresh.js\` hands out a new refresh token on each use. Not committed yet.

## Open failures
- \`npm test\` is failing in \`test/refresh.test.js\`: "second use of r1 was accepted".

## Next steps
- Record used tokens in \`refresh()\`.
- Write \`docs/auth.md\`.`,
};
