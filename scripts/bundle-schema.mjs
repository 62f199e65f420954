// Writes docs/bundle.schema.json from the schema that bundles are checked against. A test keeps the two equal.
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { z } from 'zod';

process.chdir(path.join(import.meta.dirname, '..'));
const outfile = path.resolve('.cache/bundle-schema.mjs');
await build({ entryPoints: ['src/formats/bundle/schema.ts'], outfile, format: 'esm' });
const { bundleSchema } = await import(outfile);
fs.writeFileSync(
  'docs/bundle.schema.json',
  `${JSON.stringify(z.toJSONSchema(bundleSchema(), { io: 'input' }), null, 2)}\n`,
);
