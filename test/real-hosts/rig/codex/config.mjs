import { writeFiles } from '../account.mjs';

/**
 * Points an account's Codex at a scripted model.
 * - `compaction`: Codex compacts to an opaque item under a provider named OpenAI, and to text under any other name.
 * - `settings`: more of config.toml, by dotted key.
 */
export function writeConfig(account, modelUrl, { compaction = 'opaque', settings } = {}) {
  const home = account.env.CODEX_HOME;
  const config = {
    model_provider: 'scripted',
    'model_providers.scripted.name': compaction === 'opaque' ? 'OpenAI' : 'Scripted',
    'model_providers.scripted.base_url': modelUrl,
    'model_providers.scripted.experimental_bearer_token': 'dummy',
    'model_providers.scripted.request_max_retries': 0,
    'model_providers.scripted.stream_max_retries': 0,
    approval_policy: 'never',
    sandbox_mode: 'danger-full-access',
    'tools.update_plan.enabled': true,

    // Nothing that would look for a network or outlive the test.
    chatgpt_base_url: modelUrl,
    check_for_update_on_startup: false,
    'analytics.enabled': false,
    'features.apps': false,
    'features.plugins': false,
    'features.daemon_auto_start': false,

    // Less of Codex's own prompt in every window.
    model_instructions_file: `${home}/instructions.md`,
    include_permissions_instructions: false,
    'skills.include_instructions': false,

    ...settings,
  };
  writeFiles(home, {
    'instructions.md': 'You are a coding agent.\n',
    'config.toml': Object.entries(config)
      .map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`)
      .join(''),
  });
}
