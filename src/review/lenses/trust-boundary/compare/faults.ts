import type { DraftFinding } from '../../../../record/draft.ts';
import type { Fault } from '../survey-record.ts';
import type { ComparedFile } from './file.ts';
import { locate, pair } from './pairing.ts';
import { inUnit } from './wording.ts';

function describe({ rule, at, secret }: Fault): Pick<DraftFinding, 'severity' | 'title' | 'detail'> {
  switch (rule) {
    case 'tls-check-off':
      return {
        severity: 'high',
        title: `The TLS certificate check is turned off${inUnit(at.unit)}`,
        detail: `With \`${at.text}\`, anyone on the network path can pose as the server. Trust the server's certificate authority instead.`,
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
  return added.map(({ item, file }) => ({
    rule: item.rule,
    ...describe(item),
    path: file.diff.path,
    line: item.at.start,
    citations: [file.cite('result', item.at)],
  }));
}
