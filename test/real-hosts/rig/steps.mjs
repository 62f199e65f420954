// Steps for pi, OpenCode and Gemini CLI. `expected` is what a step should leave in the thread's history.

export const say = (text) => ({ text });

export const tool = (name, input) => ({ call: { name, input } });

/** Each model gives the call the name of its host's shell tool. */
export const shell = (command, exitCode = 0) => ({
  ...tool(undefined, { command, description: 'Run it' }),
  expected: { command, exitCode },
});

/** Answers a compaction. */
export const textState = (summary) => ({ text: summary, lane: 'compaction', expected: { state: 'text' } });
