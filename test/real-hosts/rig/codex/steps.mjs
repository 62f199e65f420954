import { seal } from '../facts.mjs';
import { randomId } from '../loopback.mjs';

// A step's `item(request)` is the model's output. `expected` is what the step should leave in the thread's history.

export const say = (text) => ({
  item: () => ({
    type: 'message',
    id: randomId('msg'),
    role: 'assistant',
    phase: 'final_answer',
    content: [{ type: 'output_text', text }],
  }),
});

/** Answers an opaque compaction. */
export const opaqueState = () => ({
  lane: 'compaction',
  item: ({ input }) => ({ type: 'compaction', id: randomId('cmp'), encrypted_content: seal(input) }),
  expected: { state: 'opaque' },
});

/** Answers a text compaction, which is an ordinary request. */
export const textState = (summary) => ({ ...say(summary), expected: { state: 'text' } });

/** Calls a tool directly, whatever the mode. A string is the input of a free-form tool. */
export const call = (name, input, namespace) => ({
  item: () =>
    typeof input === 'string'
      ? { type: 'custom_tool_call', id: randomId('ctc'), call_id: randomId('call'), name, input }
      : {
          type: 'function_call',
          id: randomId('fc'),
          call_id: randomId('call'),
          name,
          namespace,
          arguments: JSON.stringify(input),
        },
});

/** Calls a tool as the configured model would: from a JavaScript cell in code mode, else directly. */
export const tool = (name, input) => ({
  item(request) {
    const cell = `text(await tools.${name}(${JSON.stringify(input)}));`;
    return (inCodeMode(request) ? call('exec', cell) : call(name, input)).item();
  },
});

export const shell = (command, exitCode = 0) => ({
  ...tool('exec_command', { cmd: command }),
  expected: { command, exitCode },
});

/** A command that outlasts its call, and the poll that sees it end. */
export const polledShell = (command, exitCode = 0) => [
  { ...tool('exec_command', { cmd: command, yield_time_ms: 250 }), expected: { command, exitCode } },
  {
    item(request) {
      const { output } = request.input.findLast(({ type }) => type.endsWith('_output'));
      const [session] = JSON.stringify(output).match(/(?<=session ID |session_id\\":)\d+/);
      return tool('write_stdin', { session_id: Number(session), chars: '', yield_time_ms: 30_000 }).item(request);
    },
  },
];

export const patch = (body) => tool('apply_patch', `*** Begin Patch\n${body}\n*** End Patch\n`);

/** `steps` maps each step to pending, in_progress or completed. */
export const plan = (steps) =>
  tool('update_plan', { plan: Object.entries(steps).map(([step, status]) => ({ step, status })) });

function inCodeMode({ tools = [], input }) {
  const offered = [...tools, ...input.flatMap((item) => item.tools ?? [])];
  return offered.flatMap((entry) => entry.tools ?? entry).some(({ name }) => name === 'exec');
}

/** Has the agent of a thread in code mode run a command, and returns the result that the model gets. */
export async function agentRuns(thread, command) {
  const requests = await thread.turn('Run it.', [shell(command), say('Ran it.')]);
  const { output } = requests.at(-1).input.findLast(({ type }) => type === 'custom_tool_call_output');
  return JSON.parse(output.at(-1).text);
}
