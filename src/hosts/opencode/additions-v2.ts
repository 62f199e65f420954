/** What hooks gave to the sessions of OpenCode 2, kept in the plugin's storage. */
import type { Addition } from './plugin-hooks.js';

/** `created` is the time of the message that it follows. A fork gives its copies new ids and keeps their times. */
type Saved = Addition & { created?: number };

/** The parts of OpenCode's API that are used here. */
export interface StorageApi {
  session: {
    get(input: { sessionID: string }): Promise<{ parentID?: string; fork?: { sessionID: string } }>;
    context(input: { sessionID: string }): Promise<{ id: string; type: string; time: { created: number } }[]>;
  };
  storage: {
    get(key: string): Promise<Saved[] | undefined>;
    set(key: string, value: Saved[]): Promise<void>;
    remove(key: string): Promise<void>;
  };
}

export class Additions {
  readonly #inheriting = new Map<string, Promise<void>>();

  constructor(private readonly api: StorageApi) {}

  /** All that a session was given, with what its source had been given if it is a fork. */
  async read(sessionID: string): Promise<Saved[]> {
    if (!this.#inheriting.has(sessionID))
      this.#inheriting.set(
        sessionID,
        this.#inherit(sessionID).catch(() => void this.#inheriting.delete(sessionID)),
      );
    await this.#inheriting.get(sessionID);
    return (await this.api.storage.get(sessionID)) ?? [];
  }

  async add(sessionID: string, added: Addition[]): Promise<void> {
    const messages = await this.api.session.context({ sessionID }).catch(() => []);
    const dated = added.map((each) => ({
      ...each,
      created: messages.find(({ id }) => id === each.message)?.time.created,
    }));
    await this.api.storage.set(sessionID, [...(await this.read(sessionID)), ...dated]);
  }

  async remove(sessionID: string): Promise<void> {
    this.#inheriting.delete(sessionID);
    await this.api.storage.remove(sessionID);
  }

  async #inherit(sessionID: string): Promise<void> {
    const { session, storage } = this.api;
    if (await storage.get(sessionID)) return;
    const { fork } = await session.get({ sessionID });
    if (!fork) return;
    const [given, messages] = [await this.read(fork.sessionID), await session.context({ sessionID })];
    const inherited = given.flatMap((each) => {
      const copies = messages.filter(({ time }) => time.created === each.created);
      const copy = copies.find(({ type }) => type === 'user') ?? copies[0];
      // A fork asks for its own brief.
      return copy && !each.summary ? { ...each, message: copy.id } : [];
    });
    await storage.set(sessionID, inherited);
  }
}
