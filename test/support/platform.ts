import { onTestFinished } from 'vitest';

/** Makes `process.platform` name another system until the test ends. Only code that asks is fooled. */
export function pretendPlatform(name) {
  const real = Object.getOwnPropertyDescriptor(process, 'platform');
  Object.defineProperty(process, 'platform', { ...real, value: name });
  onTestFinished(() => void Object.defineProperty(process, 'platform', real));
}
