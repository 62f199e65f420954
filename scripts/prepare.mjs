// npm runs this on install and pack. A global install from git leaves out the build tools, so they are fetched here.
import { isInstalled, npm } from './npm.mjs';

if (!isInstalled('esbuild')) npm('ci', '--ignore-scripts', '--include=dev', '--global=false');
await import('./build.mjs');
