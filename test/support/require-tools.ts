// Runs before a tier's first test.
import { requireTools } from '../../scripts/system-tools.mjs';

export const setup = (project) => requireTools(project.name);
