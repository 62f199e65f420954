import { randomId } from '../loopback.mjs';

// A step's `block` is the model's output. `expected` is what the step should leave in the thread's history.

export const say = (text) => ({ block: { type: 'text', text } });

/** Answers a compaction. */
export const textState = (summary) => ({
  ...say(`<analysis>\nRead the conversation from the start.\n</analysis>\n<summary>\n${summary}\n</summary>`),
  lane: 'compaction',
  expected: { state: 'text' },
});

export const tool = (name, input) => ({ block: { type: 'tool_use', id: randomId('toolu'), name, input } });

export const shell = (command, exitCode = 0, options = {}) => ({
  ...tool('Bash', { command, ...options }),
  expected: { command, exitCode },
});
