// Two ESLint rules on the imports of src/. Type imports and import() count like any other.
import fs from 'node:fs';
import path from 'node:path';
import ts from 'typescript';

const SRC = path.join(import.meta.dirname, '..', 'src');
const importsByFile = new Map();

/** A folder imports only from lower layers, and no command in app/ imports another. */
const downward = {
  meta: { schema: [{ type: 'array' }] },
  create: (context) =>
    onImports(context, (target) => {
      const [from, to] = [context.filename, target].map((file) => path.relative(SRC, file).split(path.sep));
      const level = ([folder]) => context.options[0].findIndex((row) => row.includes(folder));
      if (from.length === 1 || to[0] === '..') return undefined;
      if (from[0] === 'app' && to[0] === 'app' && from[1] !== 'memory.ts')
        return 'A command must not import another. Move what they share to its feature.';
      return from[0] === to[0] || (level(to) >= 0 && level(to) < level(from)) ? undefined : 'Imports point down only.';
    }),
};

const noCircle = {
  create: (context) =>
    onImports(context, (target) => {
      const circle = findPath(target, context.filename, new Set());
      return circle && `A circle of imports: ${circle.map((file) => path.relative(SRC, file)).join(' > ')}`;
    }),
};

export const layers = { rules: { downward, 'no-circle': noCircle } };

/** Reports what `check` says of each file that the linted one imports. */
function onImports(context, check) {
  const visit = ({ source }) => {
    const target = typeof source?.value === 'string' && resolve(context.filename, source.value);
    const message = target && check(target);
    if (message) context.report({ node: source, message });
  };
  return { 'ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration': visit };
}

function findPath(from, to, seen) {
  if (from === to) return [to];
  if (seen.has(from)) return undefined;
  seen.add(from);
  for (const next of listImports(from)) {
    const rest = findPath(next, to, seen);
    if (rest) return [from, ...rest];
  }
  return undefined;
}

function listImports(file) {
  if (!importsByFile.has(file)) {
    const { importedFiles } = ts.preProcessFile(fs.readFileSync(file, 'utf8'));
    importsByFile.set(
      file,
      importedFiles.flatMap(({ fileName }) => resolve(file, fileName) ?? []),
    );
  }
  return importsByFile.get(file);
}

function resolve(file, specifier) {
  if (!specifier.startsWith('.')) return undefined;
  const base = path.resolve(path.dirname(file), specifier).replace(/\.js$/, '');
  return [`${base}.ts`, `${base}.tsx`].find((candidate) => fs.existsSync(candidate));
}
