import type { ThreadEvent } from '../core/events.js';

/** The host name of threads that came from a file in one of memoryctl's own formats. */
export const PLAIN_HOST = 'plain';

/** Import options, which supply what a file does not contain. */
export interface FileOptions {
  /** How to name the file in messages. */
  name: string;
  at?: number;
  thread?: string;
  /** The project that receives a bundle. */
  root: string;
  /** Called for each plain record with no id and no time, which looks the same as an equal one in another file. */
  onUnmarked?(id: string, file: string, line: number): void;
}

export function plainThread(id: string, cwd?: string): ThreadEvent {
  return { type: 'thread', host: PLAIN_HOST, id, cwd };
}
