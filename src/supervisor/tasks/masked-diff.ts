import type { Redactor } from '../../policy/redact.ts';
import type { FileDiff } from '../../record/change.ts';

/** The lines are masked together, since a private key spans several. Redaction keeps every line. */
async function masked(redactor: Redactor, lines: string[]): Promise<string[]> {
  return (await redactor.text(lines.join('\n'))).split('\n');
}

/** The patch without its secrets. All other bytes stay as they are, whatever their encoding. */
export async function maskedPatch(redactor: Redactor, patch: Uint8Array): Promise<Buffer> {
  const lines = Buffer.from(patch).toString('latin1').split('\n');
  const texts = await masked(
    redactor,
    lines.map((line) => line.slice(1)),
  );
  return Buffer.from(lines.map((line, at) => line.slice(0, 1) + texts[at]!).join('\n'), 'latin1');
}

export async function maskedFile(redactor: Redactor, file: FileDiff): Promise<FileDiff> {
  const texts = await masked(
    redactor,
    file.hunks.flatMap(({ lines }) => lines.map(({ text }) => text)),
  );
  let at = 0;
  const hunks = file.hunks.map((hunk) => ({
    ...hunk,
    lines: hunk.lines.map((line) => ({ ...line, text: texts[at++]! })),
  }));
  return { ...file, hunks };
}
