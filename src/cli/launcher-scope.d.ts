/**
 * Imports an ES module by its path from dist/, such as `./browse.js`. The launcher provides it: code that runs from
 * cached bytecode has no `import()` of its own, and the build turns those into `require`.
 */
declare function importBeside<Module>(name: string): Promise<Module>;
