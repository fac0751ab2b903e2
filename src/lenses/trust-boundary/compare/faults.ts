import type { DraftFinding } from '../../../record/draft.ts';
import type { Fault } from '../survey-record.ts';
import type { ComparedFile } from './file.ts';
import { locate, pair } from './pairing.ts';
import { titled } from './wording.ts';

function describe(
  { rule, at, secret }: Fault,
  file: ComparedFile,
): Pick<DraftFinding, 'severity' | 'title' | 'identity' | 'detail'> {
  switch (rule) {
    case 'tls-check-off':
      return {
        severity: 'high',
        ...titled(file, at.unit, (place) => `The TLS certificate check is turned off${place}`),
        detail: `With \`${at.text}\`, anyone on the network path can pose as the server. Trust the server's certificate authority instead.`,
      };
    case 'escaping-off':
      return {
        severity: 'medium',
        ...titled(file, at.unit, (place) => `Automatic escaping is turned off${place}`),
        detail: `With \`${at.text}\`, what is rendered can hold markup and script. Mark the single values that are safe instead.`,
      };
    case 'weak-randomness':
      return {
        severity: 'medium',
        title: `\`${secret}\` comes from a predictable generator`,
        detail: `\`${at.text}\` can be predicted from earlier values, and its name suggests that \`${secret}\` is a secret. Use crypto.randomBytes or Python's secrets module.`,
      };
    case 'weak-hash':
      return {
        severity: 'medium',
        title: `\`${secret}\` relies on a weak hash`,
        detail: `\`${at.text}\` is too weak or too fast to protect \`${secret}\`. Use scrypt or Argon2 for passwords, and HMAC with SHA-256 for signatures.`,
      };
  }
}

/** A file that gives up a secure generator for a predictable one needed the former, whatever it calls the value. */
function downgrades(file: ComparedFile): DraftFinding[] {
  const { gone, added } = pair(file.base.generators, file.result.generators, [({ predictable }) => `${predictable}`]);
  const old = gone.find(({ predictable }) => !predictable);
  const now = added.find(({ predictable, at }) => predictable && file.isChanged('result', at));
  if (!old || !now) return [];
  return [
    {
      rule: 'weak-randomness',
      severity: 'medium',
      ...titled(file, now.at.unit, (place) => `A secure random generator is replaced by a predictable one${place}`),
      detail: `\`${old.at.text}\` is gone, and \`${now.at.text}\` can be predicted from earlier values. Keep the former for anything that must not be guessed.`,
      path: file.diff.path,
      line: now.at.start,
      citations: [file.cite('result', now.at), file.cite('base', old.at)],
    },
  ];
}

export function compareFaults(files: ComparedFile[]): DraftFinding[] {
  const { added } = pair(
    locate(files, 'base', (survey) => survey.faults),
    locate(files, 'result', (survey) => survey.faults),
    [
      ({ item, place, line }) => `${item.rule} ${place} ${line}`,
      ({ item, place }) => `${item.rule} ${place}`,
      ({ item }) => `${item.rule} ${item.at.text.replace(/[\s'"]/g, '')}`,
    ],
  );
  const faults = added.map(({ item, file }) => ({
    rule: item.rule,
    ...describe(item, file),
    path: file.diff.path,
    line: item.at.start,
    citations: [file.cite('result', item.at)],
  }));
  return [...faults, ...files.flatMap(downgrades)];
}
