// npm runs this on install and pack. A global install leaves out the build tools, so they are fetched here.
import { installDependencies } from './npm.mjs';

installDependencies();
await import('./build.mjs');
