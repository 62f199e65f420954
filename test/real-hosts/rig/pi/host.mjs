import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import readline from 'node:readline';
import { text as readAll } from 'node:stream/consumers';
import { writeFiles } from '../account.mjs';
import { startChatModel } from '../chat-model.mjs';
import { History } from '../history.mjs';
import { Script } from '../script.mjs';
import { say } from '../steps.mjs';

const SPLIT_TURN = '## Original Request\nCarry out the last request.\n\n## Progress So Far\n- Its commands have run.';

/** The real pi of one account, talking to a scripted model. */
export class Pi {
  script = new Script();

  /** With `program`, that version answers to the name `pi`. */
  static async setUp(account, program) {
    const pi = Object.assign(new Pi(), { account });
    const chore = (body) => JSON.stringify(body.messages).includes('## Progress So Far\\n- [') && say(SPLIT_TURN);
    const provider = { api: 'openai-completions', apiKey: 'dummy', models: [{ id: 'scripted-1' }] };
    const settings = { defaultProvider: 'scripted', defaultModel: 'scripted-1', compaction: { keepRecentTokens: 1 } };
    writeFiles(account.env.PI_CODING_AGENT_DIR, {
      'models.json': JSON.stringify({
        providers: { scripted: { ...provider, baseUrl: await startChatModel(pi.script, chore) } },
      }),
      'settings.json': JSON.stringify(settings),
    });
    Object.assign(account.env, { PI_OFFLINE: '1', PI_SKIP_VERSION_CHECK: '1', PI_TELEMETRY: '0' });
    pi.prelude = program ? `pi() { ${program} "$@"; }; ` : '';
    return pi;
  }

  startThread() {
    return new PiThread(this, new History(), []);
  }

  /** Runs a command that ends in a call of pi, with a prompt added, and returns the model's requests. */
  send(command, prompt, steps) {
    const script = `${this.prelude}${command} -p "$1"`;
    return this.script.play(steps, () => this.account.run('bash', ['-c', script, 'bash', prompt]));
  }
}

/** A session, opened by a new process for each exchange. */
class PiThread {
  id = randomUUID();
  #pi;
  #creatingArgs;

  constructor(pi, history, creatingArgs) {
    this.#pi = pi;
    this.#creatingArgs = creatingArgs;
    this.history = history;
  }

  turn(text, steps) {
    this.history.add(text, steps);
    return this.#request({ type: 'prompt', message: text }, steps);
  }

  compact(state) {
    this.history.add(null, [state]);
    return this.#request({ type: 'compact' }, [state]);
  }

  /** A `!command`. */
  type(command, exitCode) {
    this.history.commands.push({ command, exitCode });
    return this.#request({ type: 'bash', command }, []);
  }

  /** The fork is made by its first turn. */
  fork() {
    return new PiThread(this.#pi, this.history.copy(), ['--fork', this.id]);
  }

  #request(request, steps) {
    const args = ['--mode', 'rpc', ...this.#creatingArgs.splice(0), '--session-id', this.id];
    return this.#pi.script.play(steps, async () => {
      const child = this.#pi.account.spawn('pi', args);
      let failure;
      readline.createInterface(child.stdout).on('line', (line) => {
        const { type, success, error } = JSON.parse(line);
        if (success === false) failure = error;
        if (failure || type === (request.type === 'prompt' ? 'agent_settled' : 'response')) child.stdin.end();
      });
      child.stdin.write(`${JSON.stringify(request)}\n`);
      const [stderr, [code]] = await Promise.all([readAll(child.stderr), once(child, 'close')]);
      if (code !== 0 || failure) throw new Error(`pi ${args.join(' ')} exited with ${code}\n${failure}\n${stderr}`);
    });
  }
}
