import { hash } from 'node:crypto';
import { constants, open } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { BundleSource } from '../../record/bundle.ts';
import { FileMode, Omission } from '../../record/change.ts';
import { CheckReport } from '../../record/check.ts';
import { LensChoice } from '../../record/event.ts';
import { Evidence } from '../../record/evidence.ts';
import { errnoOf, Failure, messageOf } from '../../record/failure.ts';
import { Challenge, Exchange, FindingDecision, RaisedFinding } from '../../record/finding.ts';
import { WrittenComment } from '../../record/follow-up.ts';
import { RepoPath } from '../../record/path.ts';
import { shorten } from '../../record/text.ts';

const BUNDLE_VERSION = 1;
const FORMAT = 'countersign-bundle';
const MOST_MEGABYTES = 64;

/** A changed file on one side of the change. */
const Version = z.object({ mode: FileMode, base64: z.base64() }).nullable();

/** All that travels. It has no field for a claim, a transcript, a policy, an agent, a model endpoint or a check to run. */
export const BundleContent = z.object({
  source: BundleSource,
  goal: z.string().min(1),
  /** A model's turns were scripted. */
  replay: z.boolean(),
  sandboxed: z.boolean(),
  /** A renamed file stands here twice, once without `after` and once without `before`. */
  files: z.array(z.object({ path: RepoPath, before: Version, after: Version })).max(10_000),
  leftOut: z.array(Omission),
  exempt: z.array(Omission),
  report: CheckReport.nullable(),
  lenses: z
    .array(
      LensChoice.extend({ incomplete: z.string().nullable(), inspected: z.array(RepoPath), gaps: z.array(Omission) }),
    )
    .max(100),
  findings: z
    .array(
      z.object({
        /** The fault in the words of each lens that raised it. */
        accounts: z.array(RaisedFinding).min(1).max(100),
        challenge: Challenge.nullable(),
        exchanges: z.array(Exchange).max(100),
        decided: FindingDecision.nullable(),
      }),
    )
    .max(2000),
  evidence: z.array(Evidence).max(5000),
  /** The texts of the evidence, by their SHA-256. */
  texts: z.record(z.string(), z.string()),
  comments: z.array(WrittenComment).max(1000),
});
export type BundleContent = z.infer<typeof BundleContent>;

const Envelope = z.object({
  format: z.literal(FORMAT),
  version: z.literal(BUNDLE_VERSION),
  sha256: z.string(),
  content: BundleContent,
});

export const sha256 = (text: string) => hash('sha256', text);

export function requireBundleSize(bytes: number): void {
  if (bytes <= MOST_MEGABYTES * 1e6) return;
  const message = `A bundle holds at most ${MOST_MEGABYTES} MB, and this one is larger. Export a smaller change, or use SARIF or Markdown.`;
  throw new Failure('refused', 'bundle-too-large', message);
}

/** One JSON value. The hash covers the compact form of `content`, so a bundle survives being pretty-printed. */
export function sealBundle(draft: BundleContent): string {
  // Parsing drops every field that the schema does not name.
  const { data: content, error } = BundleContent.safeParse(draft);
  if (!content)
    throw new Failure('refused', 'bundle-too-large', `This task does not fit in a bundle: ${firstIssue(error)}.`);
  const text = JSON.stringify({
    format: FORMAT,
    version: BUNDLE_VERSION,
    sha256: sha256(JSON.stringify(content)),
    content,
  });
  requireBundleSize(Buffer.byteLength(text) + 1);
  return `${text}\n`;
}

function firstIssue({ issues: [issue] }: z.ZodError): string {
  return shorten(`${issue!.path.map(String).join('.')}: ${issue!.message}`, 200);
}

export function badBundle(cause: string): Failure {
  return new Failure('refused', 'bad-bundle', `The bundle cannot be opened: ${cause}. Ask for a new export of it.`);
}

/** Gives the content and its hash, or refuses. */
export function unsealBundle(text: string): z.infer<typeof Envelope> {
  let json: unknown;
  try {
    json = JSON.parse(text.replace(/^\ufeff/, ''));
  } catch {
    throw badBundle('it is cut short, or is not a Countersign bundle');
  }
  const head = z.object({ format: z.literal(FORMAT), version: z.number() }).safeParse(json).data;
  if (!head) throw badBundle('it is not a Countersign bundle');
  if (head.version > BUNDLE_VERSION)
    throw new Failure('refused', 'newer-format', 'This bundle was made by a newer Countersign. Update to open it.');
  const { data: bundle, error } = Envelope.safeParse(json);
  if (!bundle) throw badBundle(`its ${firstIssue(error)}`);
  if (!isDeepStrictEqual(bundle, json)) throw badBundle('it has a field that no bundle has');
  if (sha256(JSON.stringify((json as typeof bundle).content)) !== bundle.sha256)
    throw badBundle('it does not match its hash, so it was altered or damaged');
  return bundle;
}

export async function readBundleText(path: string): Promise<string> {
  try {
    // Opening a pipe for reading would wait for a writer.
    const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
    try {
      const stats = await file.stat();
      if (!stats.isFile()) throw new Error('it is not a file');
      requireBundleSize(stats.size);
      return await file.readFile('utf8');
    } finally {
      await file.close();
    }
  } catch (error) {
    if (error instanceof Failure) throw error;
    const cause = errnoOf(error) === 'ENOENT' ? 'there is no such file' : messageOf(error);
    throw new Failure('usage', 'bad-file', `${path} cannot be read: ${cause}.`);
  }
}
