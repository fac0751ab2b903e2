import { isTestPath } from '../../ecosystems/test-files.ts';
import type { DraftFinding } from '../../record/draft.ts';
import type { Severity } from '../../record/finding.ts';
import { count } from '../../record/text.ts';
import { lockfileFormat } from '../../ecosystems/packages/formats.ts';
import { onChange, onFile, onLines, type Subject, verbOf } from './subject.ts';

/** By the first bytes, in hexadecimal. A file's name can lie. */
const SIGNATURES: [start: RegExp, kind: string, severity: Severity][] = [
  [
    /^(7f454c46|4d5a|c[ef]faedfe|feedfac[ef]|cafebabe|0061736d|213c617263683e|....0d0a0[0-3]000000)/,
    'compiled program',
    'high',
  ],
  [/^(504b0304|1f8b|425a68|fd377a58|377abcaf|28b52ffd|52617221)/, 'archive', 'medium'],
  [
    /^(89504e47|ffd8ff|47494638|52494646|00000100|774f46|00010000|4f54544f|25504446|494433|4f676753|1a45dfa3|.{8}66747970)/,
    'media file',
    'info',
  ],
];

const CODE = /\.([cm]?[jt]sx?|py|go|rs|java|rb|php|sh|c|cc|cpp|h|cs)$/;
const GENERATED_HEADER =
  /@generated\b|\b(auto-?generated|generated (by|from|with|file|code))\b.{0,200}\bdo not (edit|modify)|\bdo not (edit|modify)\b.{0,200}generated|\b(automatically |auto-?)generated\b/is;
const GENERATED_PATH =
  /(^|\/)(dist|node_modules|__generated__)\/|\.min\.(js|css)$|\.pb\.go$|_pb2\.py$|\.generated\.\w+$/;
const LONGEST_READABLE_LINE = 2000;

async function binaryFinding(subject: Subject): Promise<DraftFinding> {
  const bytes = await subject.bytes();
  const start = Buffer.from(bytes.subarray(0, 8)).toString('hex');
  const unknown: (typeof SIGNATURES)[number] = CODE.test(subject.path)
    ? [/./, 'source file that is not text', 'high']
    : [/./, 'binary file', 'low'];
  const [, kind, severity] = SIGNATURES.find(([signature]) => signature.test(start)) ?? unknown;
  const title = `${kind[0]!.toUpperCase()}${kind.slice(1)} ${verbOf(subject)}`;
  const detail = `No diff can show what its ${count(bytes.length, 'byte')} hold.`;
  return onFile(subject, { rule: 'binary-file', severity, title, detail });
}

/** Files that a person cannot review by reading their diff. */
export async function reviewOpaque(subject: Subject): Promise<DraftFinding[]> {
  const { path, diff, added } = subject;
  if (diff.status === 'deleted' || lockfileFormat(path)) return [];
  if (diff.binary) return [await binaryFinding(subject)];
  if (added.length === 0) return [];
  const comments = (await subject.text('result')).slice(0, 600).match(/^\s*(\/[/*]|\*|#|<!--|--).*/gm) ?? [];
  if (GENERATED_PATH.test(path) || GENERATED_HEADER.test(comments.join(' '))) {
    const detail = 'Reviewers tend to pass over such a file. Check that its generator really wrote this.';
    return [
      onChange(subject, {
        rule: 'generated-file',
        severity: 'low',
        title: `Generated file ${verbOf(subject)}`,
        detail,
      }),
    ];
  }
  const isHidden = ({ text }: { text: string }) => text.length > LONGEST_READABLE_LINE || /\S {200,}\S/.test(text);
  const hidden = CODE.test(path) && !subject.removed.some(isHidden) ? added.filter(isHidden) : [];
  if (hidden.length === 0) return [];
  const detail = 'It is minified, encoded, or pushed off the screen by spaces.';
  const notice = { rule: 'unreadable-line', title: 'A line of code is too long to review', detail };
  return [
    onLines(
      subject,
      { ...notice, severity: isTestPath(path) ? 'low' : 'medium' },
      hidden.map(({ line }) => line),
    ),
  ];
}
