import { recordClaude } from './claude.mjs';
import { recordCodex } from './codex.mjs';
import { recordDemo } from './demo.mjs';
import { recordCopilot, recordGemini, recordOpenCode, recordOpenCode2, recordPi } from './others.mjs';
import { stripClaude, stripCodex, stripCopilot, stripGemini, stripPi } from './strip.mjs';

const CODEX = { home: '.codex', keep: /^(archived_)?sessions\/.*\.jsonl$/, strip: stripCodex };
const CLAUDE = { home: '.claude', keep: /^projects\/.*\.(jsonl|json|txt)$/, strip: stripClaude };

/** The folders of fixtures/, and how each is recorded. */
export const STORIES = {
  demo: { ...CODEX, play: recordDemo },
  codex: { ...CODEX, play: recordCodex },
  claude: { ...CLAUDE, play: recordClaude },
  pi: { home: '.pi/agent', keep: /^sessions\/.*\.jsonl$/, strip: stripPi, play: recordPi },
  opencode: { home: '.local/share/opencode', keep: /^(opencode\.db$|tool-output\/)/, play: recordOpenCode },
  opencode2: { home: '.local/share/opencode', keep: /^opencode\.db$/, play: recordOpenCode2 },
  gemini: {
    home: '.gemini',
    keep: /^tmp\/[^/]+\/(\.project_root|chats|tool-outputs)/,
    strip: stripGemini,
    play: recordGemini,
  },
  copilot: {
    home: '.copilot',
    keep: /^session-state\/[^/]+\/(events\.jsonl|workspace\.yaml)$/,
    strip: stripCopilot,
    play: recordCopilot,
  },
};
