// Makes a checkout ready to run, whatever was done in it before.
import { installDependencies } from './npm.mjs';

installDependencies();
await import('./compile-sqlite.mjs');
await import('./build.mjs');
