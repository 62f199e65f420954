/** A reader trusts its cursor, so one is saved with a checksum. A garbled one is dropped, and the reading starts over. */
import { sha256 } from '../core/ids.js';
import { isObject, obj, tryParse, type Json } from '../core/json.js';
import type { Cursor } from '../hosts/host.js';

export function packCursor(cursor: Cursor): Json {
  return { checksum: sha256(JSON.stringify(cursor)), cursor };
}

export function unpackCursor(saved: string | null): Cursor | null {
  const { checksum, cursor } = obj(tryParse(saved ?? undefined));
  return isObject(cursor) && checksum === sha256(JSON.stringify(cursor)) ? cursor : null;
}
