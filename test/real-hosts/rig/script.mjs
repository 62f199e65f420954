/**
 * What a scripted model will answer, and what it was asked. A step answers one request. Steps wait in lanes, so
 * that a subagent or a summary request cannot take the main conversation's next step.
 */
export class Script {
  requests = [];
  #steps = [];
  #surprises = [];

  /** Queues `steps`, runs `action`, and returns the requests it caused. The host must use exactly those steps. */
  async play(steps, action) {
    const start = this.requests.length;
    this.#steps = steps.flat(Infinity);
    await action();
    if (this.#steps.length > 0) throw new Error(`The host left steps unused: ${JSON.stringify(this.#steps)}`);
    this.assertNoSurprises();
    return this.requests.slice(start);
  }

  /** Notes a request and returns its step, if there is one. */
  take(lane, request) {
    this.requests.push({ lane, ...request });
    const index = this.#steps.findIndex((step) => (step.lane ?? 'main') === lane);
    if (index >= 0) return this.#steps.splice(index, 1)[0];
    this.#surprises.push(lane);
    return undefined;
  }

  assertNoSurprises() {
    const lanes = this.#surprises.splice(0);
    if (lanes.length > 0) throw new Error(`The host made requests that the script has no step for: ${lanes.join()}`);
  }
}

/** Moves steps to a subagent's lane. */
export const asSubagent = (...steps) => steps.flat().map((step) => ({ ...step, lane: 'subagent' }));

/** Reports a full context along with this step, so that the host compacts by itself before its next request. */
export const fillingContext = (step) => ({ ...step, tokens: 990_000 });
