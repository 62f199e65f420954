import fs from 'node:fs';
import path from 'node:path';
import { CLI, NODE, runInWine, startWine, toLinux } from './wine.mjs';

const SPAWN = "JSON.stringify(require('child_process').spawnSync(...JSON.parse(process.argv[1])))";

let users = 0;

/** A throw-away Windows user, with a project and a folder of npm's shims on the PATH. */
export class WindowsUser {
  constructor() {
    startWine();
    this.home = `C:\\users\\Zoë Dev ${process.pid}-${++users}`;
    this.project = `${this.home}\\R&D (ferry)`;
    this.env = {
      WINEPATH: `${this.home}\\npm;${path.win32.dirname(NODE)}`,
      MEMORYCTL_HOME: `${this.home}\\store`,
      MEMORYCTL_EMBED: 'off',
      CODEX_HOME: `${this.home}\\.codex`,
      CLAUDE_CONFIG_DIR: `${this.home}\\.claude`,
    };
    fs.mkdirSync(toLinux(this.project), { recursive: true });
  }

  /** `name` is from the user's home. Gives the Windows path. */
  write(name, content) {
    const file = path.win32.resolve(this.home, name);
    fs.mkdirSync(path.dirname(toLinux(file)), { recursive: true });
    fs.writeFileSync(toLinux(file), content);
    return file;
  }

  read(name) {
    return fs.readFileSync(toLinux(path.win32.resolve(this.home, name)), 'utf8');
  }

  /** Installs a script as npm does: a `.cmd` file that passes its arguments on to Node. */
  installShim(name, script) {
    this.write(`npm\\scripts\\${name}.cjs`, script);
    this.write(`npm\\${name}.cmd`, `@ECHO off\r\nnode "%~dp0scripts\\${name}.cjs" %*\r\n`);
  }

  /** Starts a program with pipes for its streams, as a host does. With `shell`, cmd.exe gets the line as it is written. */
  spawn(program, args, { input = '', shell = false, ...options } = {}) {
    const call = JSON.stringify([program, args, { input, shell, encoding: 'utf8' }]);
    return JSON.parse(this.#node(['-p', SPAWN, call], options).stdout);
  }

  typeIntoCmd(line, options) {
    return this.spawn(line, [], { ...options, shell: true });
  }

  #node(args, { cwd = this.project, env } = {}) {
    return runInWine([NODE, ...args], cwd, { ...this.env, ...env });
  }

  cli(args, options) {
    return this.#node([CLI, ...args], options);
  }

  json(args, options) {
    const { status, stdout, stderr } = this.cli(['--json', ...args], options);
    if (status !== 0) throw new Error(`memoryctl ${args.join(' ')} exited with ${status}\n${stdout}${stderr}`);
    return JSON.parse(stdout);
  }
}
