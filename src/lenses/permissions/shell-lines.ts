import type { LineRule } from './subject.ts';

const INTERPRETER = String.raw`(?:sudo\s+(?:-\w+\s+)?)?(?:(?:ba|z|da)?sh|python3?|node|perl|ruby|iex)\b`;

/** Shell commands that deserve a look wherever they run: in a script, a workflow or an image. */
export const SHELL_LINES: LineRule[] = [
  {
    rule: 'download-executed',
    severity: 'high',
    pattern: new RegExp(
      String.raw`\b(?:curl|wget|iwr|irm)\b[^|;&]{0,300}\|\s*${INTERPRETER}(?!\s+-m\b)|\b(?:(?:ba|z)?sh|eval|source)\s+(?:-c\s+)?["']?(?:<\(|\$\()\s*(?:curl|wget)\b[^)]{0,300}`,
    ),
    title: 'A download is run as a program',
    detail: 'Whoever controls that address can run anything here, and the review cannot show what.',
  },
  {
    rule: 'encoded-command',
    severity: 'high',
    pattern: new RegExp(
      String.raw`\bbase64\s+(?:-d|-D|--decode)\b[^|]{0,200}\|\s*${INTERPRETER}|\beval\b.{0,200}\bbase64\s+-`,
    ),
    title: 'An encoded command is decoded and run',
    detail: 'The encoding hides what it does from a reader.',
  },
  {
    rule: 'access-widened',
    severity: 'medium',
    pattern:
      /\bchmod\s+(?:-\w+\s+)*(?:[0-7]?[0-7]{2}[2367]|[246][0-7]{3}|[ugoa]*\+[rwx]*s|[ug]*[oa][ug]*\+[rx]*w)|\bNOPASSWD\b|authorized_keys/,
    title: 'A script widens who may write or run something',
    detail: 'It makes files writable by all, sets a setuid bit, or grants a login.',
  },
];
