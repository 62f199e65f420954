/** JSON as people edit it, with comments and trailing commas. */
import { createScanner, printParseErrorCode, visit, type JSONVisitor, type ParseError } from 'jsonc-parser';

export const JSONC_OPTIONS = { allowTrailingComma: true };

/** Whether a text starts like a JSON array or object, after any comments. A Markdown link or `{name}` does not. */
export function readOpening(text: string): 'array' | 'object' | undefined {
  const scanner = createScanner(text, true);
  const nextCharacter = (): string => {
    scanner.scan();
    return text.charAt(scanner.getTokenOffset());
  };
  const opening = nextCharacter() + nextCharacter();
  if (['[{', '[[', '[]'].includes(opening)) return 'array';
  return ['{"', '{}'].includes(opening) ? 'object' : undefined;
}

/** A parse error in words, such as `comma expected`, and its line number. */
export function describeParseError(text: string, { error, offset }: ParseError): { cause: string; line: number } {
  const cause = printParseErrorCode(error).replace(/\B[A-Z]/g, ' $&');
  return { cause: cause.toLowerCase(), line: text.slice(0, offset).split('\n').length };
}

/** The line on which each object starts that is the whole text, or an element of its outermost array. */
export function findObjectLines(text: string): number[] {
  const lines: number[] = [];
  const onObjectBegin: JSONVisitor['onObjectBegin'] = (_offset, _length, line, _column, path) => {
    if (path().length <= 1) lines.push(line + 1);
    return false;
  };
  visit(text, { onObjectBegin }, JSONC_OPTIONS);
  return lines;
}
