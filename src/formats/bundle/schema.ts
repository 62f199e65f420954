import { z } from 'zod';

export const BUNDLE_KIND = 'memoryctl.bundle';
export const BUNDLE_VERSION = 1;

export type Bundle = z.infer<ReturnType<typeof bundleSchema>>;
export type BundlePart = Bundle['parts'][number];
export type BundleMessage = Bundle['messages'][number];
export type BundlePin = NonNullable<Bundle['pins']>[number];
export type BundleTurn = Bundle['since'][number];
export type BundleEvidence = Bundle['evidence'][number];

/** Matches a relative path with no `..` segment, on any platform. */
export const PATH_INSIDE_PROJECT = /^(?![/\\]|[A-Za-z]:|(?:[\s\S]*[/\\])?\.\.(?:[/\\]|$))/;

/** The one definition of a bundle; docs/bundle.schema.json is made from it. A function, so that zod loads on use. */
// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- the type is inferred from the schema
export function bundleSchema() {
  const id = z.string().regex(/^[0-9a-f]{32}$/, 'expected 32 hex digits');
  const time = z.iso.datetime().nullable();
  const name = z.string().max(1000);
  const amount = z.int().nonnegative();
  const path = z.string().regex(PATH_INSIDE_PROJECT, 'expected a path inside the project');
  const placed = {
    id,
    from: name.describe('The thread that it comes from, as people name it'),
    label: name.describe('n103, n104..n107 or a ref'),
  };

  const origin = z.object({
    host: name.nullable(),
    thread: name.nullable().describe("The host's own id; null for a merge of several threads"),
    title: name,
    cwd: z.string().nullable().describe('For people to read. The receiver never uses it as a path'),
    activeAt: time,
    git: z
      .object({
        branch: name.nullable(),
        commit: name.nullable(),
        uncommitted: z.array(z.string()).describe('The first of the uncommitted files'),
        uncommittedCount: amount,
      })
      .nullable(),
  });
  const part = z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('text'), ...placed, text: z.string() }),
    z.object({
      kind: z.literal('opaque'),
      ...placed,
      at: time,
      masked: z.literal(false).describe('Encrypted content cannot be masked, and may hold secrets'),
      item: z
        .object({
          type: z.enum(['compaction', 'compaction_summary', 'context_compaction']),
          id: z.string().nullish(),
          encrypted_content: z.string().min(1),
        })
        .describe('The Responses API item, as Codex stored it'),
      provider: name.optional(),
      model: name.optional(),
      compHash: name.optional(),
      windows: z.string().describe('A digest of the turns that it covers, for a host that cannot read it'),
    }),
  ]);
  const message = z.object({
    id,
    at: time,
    text: z.string(),
    repliedTo: z.string().optional().describe('For a short reply: what it answered'),
    shortened: z.boolean().optional(),
  });
  const pin = z.object({ id, at: time, text: z.string().min(1), by: z.enum(['user', 'agent']) });
  const turn = z.object({
    request: id.nullable().describe('The message that began the turn, if it is in the bundle'),
    work: z.string(),
  });
  const evidence = z.object({
    id,
    at: time,
    standing: z.enum(['failing', 'rerun', 'passing']).describe('rerun: it failed, and a later run went on from it'),
    check: z
      .boolean()
      .optional()
      .describe('false: it failed and was not run again, but is no build, test, lint or type check'),
    command: z.string(),
    folder: path.describe("Where it ran, from the project's root"),
    exitCode: z.int().nullable(),
    failed: z.boolean(),
    output: z.string(),
    omittedLines: amount,
    tree: z
      .object({
        branch: name.nullable(),
        digest: name.nullable().describe('Of the whole tree; null unless memoryctl saw the command run'),
        files: z.record(path, name).describe('Hashes of the files that it names'),
        moved: z.boolean().optional(),
      })
      .nullable(),
    editedSince: z.array(z.string()).describe('With no tree: the files that its thread edited afterwards'),
  });

  return z
    .object({
      schemaVersion: z.literal(BUNDLE_VERSION),
      kind: z.literal(BUNDLE_KIND),
      origin,
      purpose: z.string().nullable(),
      standing: z
        .string()
        .optional()
        .describe('Where the work stood: goal, latest turn, failing checks, open steps, files'),
      plan: z.string().optional().describe('The latest plan, and what became of it'),
      pins: z
        .array(pin)
        .optional()
        .describe("The live pins of the sender's project. They do not become the receiver's"),
      state: z
        .object({ id, at: time, sources: z.array(id).describe('The states that went into it, oldest first') })
        .describe('The merged state that the parts make up'),
      parts: z.array(part).describe('Oldest first'),
      messages: z.array(message).describe("What the thread's user wrote, in order"),
      before: z.array(turn).optional().describe('The turns before the state. Without it, only their messages travel'),
      since: z.array(turn).describe('The turns after the state'),
      evidence: z.array(evidence).describe('Oldest first'),
      omitted: z
        .object({
          messages: amount,
          turns: amount,
          items: amount.describe('Of older summaries'),
          failures: amount,
          pins: amount.optional(),
          opaque: z.array(name).describe('The labels of encrypted states that a digest stands in for'),
        })
        .describe("What only the sender's store has"),
      digest: z
        .string()
        .regex(/^sha256:[0-9a-f]{64}$/)
        .describe('SHA-256 of the JSON of all other fields, with sorted keys and no white space'),
    })
    .meta({ title: 'memoryctl handoff bundle' });
}
