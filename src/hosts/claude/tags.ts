/** The text between `<name>` and the last `</name>`, as Claude Code writes it into messages. */
export function tagged(text: string, name: string): string | undefined {
  const from = text.indexOf(`<${name}>`);
  const to = text.lastIndexOf(`</${name}>`);
  return from < 0 || to < from ? undefined : text.slice(from + name.length + 2, to);
}
