import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { listFiles, writeFiles } from '../account.mjs';
import { History } from '../history.mjs';
import { Script } from '../script.mjs';
import { startModel } from './model.mjs';

const SETTINGS = {
  security: { auth: { selectedType: 'gemini-api-key' } },
  model: { name: 'gemini-2.5-pro' },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  tools: { useRipgrep: false },
};

/** The real Gemini CLI of one account, talking to a scripted model. It compacts after a step that fills the context. */
export class Gemini {
  script = new Script();

  static async setUp(account) {
    const gemini = Object.assign(new Gemini(), { account, home: path.join(account.env.GEMINI_CLI_HOME, '.gemini') });
    writeFiles(gemini.home, { 'settings.json': JSON.stringify(SETTINGS, null, 2) });
    Object.assign(account.env, {
      GEMINI_API_KEY: 'dummy',
      GOOGLE_GEMINI_BASE_URL: await startModel(gemini.script),
      GEMINI_CLI_TRUST_WORKSPACE: 'true',
      GEMINI_CLI_NO_RELAUNCH: 'true',
    });
    return gemini;
  }

  startThread() {
    return new GeminiThread(this);
  }

  /** Runs a command that ends in a call of Gemini CLI, with a prompt added, and returns the model's requests. */
  send(command, prompt, steps) {
    return this.script.play(steps, () => this.account.run('bash', ['-c', `${command} --yolo -p "$1"`, 'bash', prompt]));
  }

  /** Absolute paths of the chats, oldest first. */
  chats() {
    const names = listFiles(this.home).filter((name) => /\/chats\/session-.*\.jsonl$/.test(name));
    return names.map((name) => path.join(this.home, name));
  }
}

/** A chat, resumed by a new process for each turn. */
class GeminiThread {
  id = randomUUID();
  history = new History();
  #gemini;
  #sourceFile;

  constructor(gemini, sourceFile) {
    this.#gemini = gemini;
    this.#sourceFile = sourceFile;
  }

  /** The fork is made by its first turn, which also gives it its id. */
  fork() {
    const file = this.#gemini.chats().findLast((chat) => readSessionId(chat) === this.id);
    return Object.assign(new GeminiThread(this.#gemini, file), { id: undefined, history: this.history.copy() });
  }

  async turn(text, steps) {
    const flag = this.history.userMessages.length > 0 ? '--resume' : '--session-id';
    this.history.add(text, steps);
    if (this.id) return this.#gemini.send(`gemini ${flag} ${this.id}`, text, steps);
    const before = this.#gemini.chats();
    const requests = await this.#gemini.send(`gemini --session-file ${this.#sourceFile}`, text, steps);
    this.id = readSessionId(this.#gemini.chats().find((chat) => !before.includes(chat)));
    return requests;
  }
}

const readSessionId = (chat) => JSON.parse(fs.readFileSync(chat, 'utf8').split('\n')[0]).sessionId;
