// Starts the memoryctl that is on the PATH, for a plugin's hooks and server. The program is not part of the plugin:
// it has native code and writes a cache beside itself, and a host may replace or distrust a plugin folder that changes.
const fs = require('node:fs');
const path = require('node:path');

const MISSING =
  "The memoryctl plugin does nothing until the memoryctl program is on the PATH. Install it with the line in its repository's README.";

const args = process.argv.slice(2);
const isHook = args[0] === 'hook';
const onWindows = process.platform === 'win32';

const program = findProgram();
const script = program && findScript(program);
// In this process if possible, which saves a second start of Node.
if (script) require(script);
else if (program) runShim(program);
else reportMissing();

function findProgram() {
  const names = onWindows ? ['memoryctl.cmd', 'memoryctl.exe'] : ['memoryctl'];
  // A relative folder would let a project supply the program.
  const folders = (process.env.PATH ?? '').split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  return folders.flatMap((folder) => names.map((name) => path.join(folder, name))).find((file) => fs.existsSync(file));
}

/** npm links the command to the script, or on Windows puts it beside the packages. */
function findScript(command) {
  const file = onWindows ? path.join(command, '../node_modules/memoryctl/dist/cli.cjs') : fs.realpathSync(command);
  return path.basename(file) === 'cli.cjs' && fs.existsSync(file) ? file : undefined;
}

/** Other package managers install a wrapper. The server then has another parent than the host, so it is told the host's id. */
function runShim(command) {
  const options = { stdio: 'inherit', env: { ...process.env, MEMORYCTL_HOST_PID: String(process.ppid) } };
  const { spawn } = require('node:child_process');
  const child = onWindows
    ? spawn([`"${command}"`, ...args].join(' '), { ...options, shell: true })
    : spawn(command, args, options);
  child.on('error', (error) => console.error(`memoryctl plugin: ${error.message}`));
  child.on('close', (status) => {
    process.exitCode = isHook || status === 0 ? 0 : 1;
  });
}

/** A hook tells the user once in a session, and never fails. */
function reportMissing() {
  if (!isHook) {
    console.error(MISSING);
    process.exitCode = 1;
    return;
  }
  require('node:stream/consumers')
    .json(process.stdin)
    .then(({ source }) => source === 'startup' && console.log(JSON.stringify({ systemMessage: MISSING })))
    .catch(() => {});
}
