/** The built CLI, run as an account's user would run it from the project folder. */
export class Memoryctl {
  #account;

  constructor(account) {
    this.#account = account;
  }

  text(...args) {
    return this.#account.run('memoryctl', args);
  }

  async json(...args) {
    return JSON.parse(await this.text('--json', ...args));
  }

  async breaks(threadId) {
    const { threads } = await this.json('status', '--thread', threadId);
    return threads.find(({ id }) => id === threadId).breaks;
  }

  /** A thread's history in the shape of the rig's `History`, to compare with what the script did. */
  async history(threadId) {
    const log = await this.json('log', '--thread', threadId);
    const states = await this.json('states', '--thread', threadId);
    return {
      states: states.filter(({ kind }) => kind !== 'merged').map(({ kind }) => kind),
      userMessages: log.filter(({ type, role }) => type === 'message' && role === 'user').map(({ text }) => text),
      commands: log.filter(({ type }) => type === 'command').map(({ command, exitCode }) => ({ command, exitCode })),
    };
  }
}
