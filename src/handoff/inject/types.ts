import type { CloneItem } from '../../core/clone.js';
import type { Delivery } from '../../core/injection.js';
import type { InjectedState } from '../../core/records.js';
import type { Thread } from '../../store/threads.js';

/** What to inject. */
export interface Source {
  /** How a command names it. */
  name: string;
  layOut(capacity: Capacity): Content;
}

/** What the receiver can take. */
export interface Capacity {
  /** Absent for a thread that has no transcript yet. */
  thread: Thread | undefined;
  /** The ids of the states that it must not be given again. */
  known: ReadonlySet<string>;
  readsOpaque: boolean;
  /** For all the text. */
  bytes: number;
}

export interface Content {
  /** Empty if the receiver has everything. */
  states: InjectedState[];
  /** The ids of the states that the receiver has already. */
  skipped: string[];
  items: CloneItem[];
  /** Stores the records whose refs the items name. */
  save?(): void;
}

export interface Outcome extends Pick<Content, 'states' | 'skipped'> {
  delivery: Delivery;
}
