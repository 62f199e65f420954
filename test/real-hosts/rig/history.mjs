/** What a thread should hold, worked out from the script and never from the transcript. */
export class History {
  states = [];
  userMessages = [];
  commands = [];

  /** Books one exchange: what the user typed, if anything, and the steps that answered it. */
  add(userMessage, steps) {
    if (userMessage) this.userMessages.push(userMessage);
    for (const { lane, expected } of steps.flat(Infinity)) {
      if (!expected || lane === 'subagent') continue;
      if (expected.state) this.states.push(expected.state);
      else this.commands.push(expected);
    }
  }

  copy() {
    return Object.assign(new History(), structuredClone(this));
  }
}
