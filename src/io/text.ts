export type TextEncoding = 'utf-8' | 'utf-16le' | 'utf-16be';

const UTF16_BOMS: Record<string, TextEncoding> = { fffe: 'utf-16le', feff: 'utf-16be' };

/** Why a text with NULs is refused. Encodings are never guessed. */
export const HAS_NULS = 'holds NUL bytes, like a binary file or UTF-16 without a BOM; save text as UTF-8';

/** The encoding that a leading BOM indicates; UTF-8 if there is none. */
export function readBom(bytes: Buffer): TextEncoding {
  return UTF16_BOMS[bytes.toString('hex', 0, 2)] ?? 'utf-8';
}

/** A stream's text without its BOM, or null as soon as it passes `limit` bytes. */
export async function readStreamText(stream: AsyncIterable<Buffer>, limit: number): Promise<string | null> {
  const chunks: Buffer[] = [];
  let total = 0;
  for await (const chunk of stream) {
    total += chunk.length;
    if (total > limit) return null;
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  return new TextDecoder(readBom(bytes)).decode(bytes);
}
