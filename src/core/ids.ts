import { hash } from 'node:crypto';
import type { MemoryRecord, ThreadKey } from './records.js';

const PREFIXES = { state: 's', command: 'c', message: 'm', note: 'm' } as const;
const SHORT_DIGITS = 10;

export function sha256(data: string | Uint8Array): string {
  return hash('sha256', data, 'hex');
}

/** A record id from the facts that identify it. Stored ids depend on this: it must never change. */
export function recordId(...facts: (string | number | null)[]): string {
  return sha256(JSON.stringify(facts)).slice(0, 32);
}

/** The ref that people see and type. Among a million records, one in a million needs more than ten digits. */
export function formatRef(record: Pick<MemoryRecord, 'type' | 'id'>): string {
  return `${PREFIXES[record.type]}_${record.id.slice(0, SHORT_DIGITS)}`;
}

export function stateRef(id: string): string {
  return formatRef({ type: 'state', id });
}

/** Splits a ref, or any prefix of one. */
export function parseRef(text: string): { prefix: string; hex: string } | null {
  const [, prefix, hex] = /^([scm])_([0-9a-f]{1,32})$/.exec(text.toLowerCase()) ?? [];
  return prefix && hex ? { prefix, hex } : null;
}

export function isUuid(text: string): boolean {
  return /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(text);
}

/** A version 4 UUID that depends only on `facts`. */
export function deriveUuid(...facts: (string | number | null)[]): string {
  return recordId(...facts).replace(/^(.{8})(.{4}).(.{3}).(.{3})/, '$1-$2-4$3-8$4-');
}

/** A UUID's last eight digits, since Codex's ids begin with the time; any other id whole. */
export function shortThreadId(id: string): string {
  return isUuid(id) ? id.slice(-8) : id;
}

/** For example `codex 7f3a91c2`. */
export function threadName(thread: ThreadKey): string {
  return `${thread.host} ${shortThreadId(thread.id)}`;
}
