import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 60_000;

/** Runs `argv` in a real terminal: a tmux server of its own, whose socket is in `env.HOME`. */
export function openTerminal(argv, { cwd, env, columns = 80, rows = 24 }) {
  const socket = path.join(fs.mkdtempSync(path.join(env.HOME, 'tmux-')), 'socket');
  const tmux = (...args) =>
    execFileSync('tmux', ['-u', '-f', '/dev/null', '-S', socket, ...args], {
      cwd,
      env: { LANG: 'C.UTF-8', ...env },
      encoding: 'utf8',
    });
  tmux('new-session', '-d', '-x', `${columns}`, '-y', `${rows}`, ...argv);
  const text = (...flags) => tmux('capture-pane', '-p', ...flags);
  return {
    text,
    coloured: () => text('-e', '-N'),
    /** Keys by tmux's names for them, such as `Enter` or `C-c`. */
    press: (...keys) => tmux('send-keys', ...keys),
    type: (characters) => tmux('send-keys', '-l', '--', characters),
    resize: (width, height) => tmux('resize-window', '-x', `${width}`, '-y', `${height}`),
    /** One of tmux's facts about the pane, such as `alternate_on`. */
    fact: (name) => tmux('display-message', '-p', `#{${name}}`).trim(),
    close: () => void tmux('kill-server'),
    /** Waits until the screen holds `wanted`, a text or a pattern, and gives the screen. */
    async sees(wanted, everyMs = 50) {
      for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(everyMs)) {
        const screen = text();
        if (typeof wanted === 'string' ? screen.includes(wanted) : wanted.test(screen)) return screen;
        if (Date.now() > deadline) throw new Error(`The terminal never showed ${wanted}. It shows:\n${screen}`);
      }
    },
  };
}
