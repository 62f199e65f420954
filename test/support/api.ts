import fs from 'node:fs';
import path from 'node:path';
import ts from 'typescript';

/** What a program can rely on in the library's types, a fact to a line, so that an addition only adds lines. */
export function libraryFacts(root) {
  const entry = path.join(root, 'dist/types/index.d.ts');
  const program = ts.createProgram([entry], { strict: true, module: ts.ModuleKind.NodeNext, types: [] });
  const checker = program.getTypeChecker();
  const exported = checker
    .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry)))
    .map((symbol) => [symbol.name, symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol])
    .map(([name, symbol]) => [
      name,
      symbol.flags & ts.SymbolFlags.Type ? checker.getDeclaredTypeOfSymbol(symbol) : checker.getTypeOfSymbol(symbol),
    ]);
  const names = new Map(exported.map(([name, type]) => [type, name]));
  const isOurs = (symbol) =>
    symbol.declarations?.some((each) => each.getSourceFile().fileName.startsWith(path.join(root, 'dist')));

  function factsOf(at, given, top = false) {
    const type = checker.getNonNullableType(given);
    const nullable =
      given.isUnion() && given.types.some(({ flags }) => flags & ts.TypeFlags.Null) ? [`${at}: null`] : [];
    if (!top && names.has(type)) return [...nullable, `${at}: ${names.get(type)}`];
    if (type.flags & ts.TypeFlags.Boolean) return [...nullable, `${at}: boolean`];
    if (type.isUnion()) return [...nullable, ...type.types.flatMap((each) => factsOf(at, each))];
    if (checker.isArrayType(type)) return [...nullable, ...factsOf(`${at}[]`, checker.getTypeArguments(type)[0])];
    if (type.symbol?.name === 'Promise') return factsOf(`${at} promised`, checker.getTypeArguments(type)[0]);
    const [signature] = type.getCallSignatures();
    if (signature) {
      const parameters = signature.parameters.flatMap((each, index) =>
        factsOf(
          `${at}(${index}${checker.isOptionalParameter(each.valueDeclaration) ? '?' : ''})`,
          checker.getTypeOfSymbol(each),
        ),
      );
      return [...parameters, ...factsOf(`${at}()`, signature.getReturnType())];
    }
    const properties = type.getProperties().filter(isOurs);
    if (properties.length === 0) return [...nullable, `${at}: ${checker.typeToString(type)}`];
    const nameOf = (each) => `${at}.${each.name}${each.flags & ts.SymbolFlags.Optional ? '?' : ''}`;
    return [...nullable, ...properties.flatMap((each) => factsOf(nameOf(each), checker.getTypeOfSymbol(each)))];
  }
  return exported.flatMap(([name, type]) => factsOf(`type ${name}`, type, true));
}

/** Each command, with its aliases, arguments and flags. */
export function commandFacts(command, at = 'command') {
  const own = [
    ...command.aliases().map((alias) => `alias ${alias}`),
    ...command.registeredArguments.map(
      ({ required, variadic }, index) => `argument ${index}${variadic ? '...' : ''}${required ? '' : '?'}`,
    ),
    ...command.options
      .filter(({ hidden }) => !hidden)
      .flatMap(({ long, short, required }) =>
        [long, short].filter(Boolean).map((flag) => flag + (required ? ' VALUE' : '')),
      ),
  ];
  const listed = command
    .createHelp()
    .visibleCommands(command)
    .filter((each) => each.parent);
  return [
    at,
    ...own.map((fact) => `${at} ${fact}`),
    ...listed.flatMap((each) => commandFacts(each, `${at} ${each.name()}`)),
  ];
}

export function toolFacts(tools) {
  return tools.flatMap(({ name, inputSchema: { properties = {}, required = [] } }) => [
    `tool ${name}`,
    ...Object.entries(properties).flatMap(([key, { type, enum: choices }]) =>
      (choices ?? [type]).map((each) => `tool ${name} ${key}${required.includes(key) ? '' : '?'}: ${each}`),
    ),
  ]);
}

export const readFacts = (file) => fs.readFileSync(file, 'utf8').split('\n').filter(Boolean);
