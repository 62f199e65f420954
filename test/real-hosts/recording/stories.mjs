import { recordClaude } from './claude.mjs';
import { recordCodex } from './codex.mjs';
import { recordDemo } from './demo.mjs';
import { stripClaude, stripCodex } from './strip.mjs';

const CODEX = { homeVariable: 'CODEX_HOME', keep: /^(archived_)?sessions\/.*\.jsonl$/, strip: stripCodex };
const CLAUDE = { homeVariable: 'CLAUDE_CONFIG_DIR', keep: /^projects\/.*\.(jsonl|json|txt)$/, strip: stripClaude };

/** The folders of fixtures/, and how each is recorded. */
export const STORIES = {
  demo: { ...CODEX, play: recordDemo },
  codex: { ...CODEX, play: recordCodex },
  claude: { ...CLAUDE, play: recordClaude },
};
