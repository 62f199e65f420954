import { opaqueState, say, shell, textState } from './steps.mjs';

/** A thread of three states with a fact behind each: n1 is opaque, n2 text and n3 opaque. */
export async function surveyThread(codex) {
  const source = await codex.startThread();
  await source.turn('Survey the north pier.', [shell('echo 9 m'), say('It is nine metres deep (FACT-depth).')]);
  await source.compact(opaqueState());
  await codex.configure({ compaction: 'text' });
  await source.turn('Survey the ramp.', [say('Done.')]);
  await source.compact(textState('## Decisions\n- The ramp in `data/ramp.json` takes 40 tonnes (FACT-ramp).'));
  await codex.configure({ compaction: 'opaque' });
  await source.turn('Check the radio.', [say('Channel 16 works (FACT-radio).')]);
  await source.compact(opaqueState());
  return source;
}
