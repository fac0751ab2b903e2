import { partition } from 'es-toolkit';
import { version } from '../../../package.json';
import type { Citation, Finding, Severity } from '../../record/finding.ts';
import { pathToBytes, type RepoPath } from '../../record/path.ts';
import { findingView } from '../../task/views/finding.ts';
import { cautionsOf, decisionTexts } from '../../task/views/task.ts';
import { capitalise } from '../../task/views/text.ts';
import { discreetFindings, type Outgoing } from './outgoing.ts';
import { groupBy } from '../../base/group-by.ts';

const LEVELS: Record<Severity, string> = { high: 'error', medium: 'warning', low: 'note', info: 'note' };
const OF_SECURITY = /^(secrets|trust-boundary|data-flow|auth-crypto)\b|\/(injection|authorization|crypto|exposure)$/;
/** In the middle of GitHub's bands. */
const SECURITY_SCORES: Record<Severity, string> = { high: '8.0', medium: '5.5', low: '2.0', info: '1.0' };

/** The weakness that each rule of the trust-boundary lens finds, as GitHub's tags number it. */
const CWE: Record<string, string> = {
  'path-traversal': '022',
  'shell-injection': '078',
  'html-injection': '079',
  'escaping-off': '079',
  'sql-injection': '089',
  'code-injection': '094',
  'escape-removed': '116',
  'tls-check-off': '295',
  'weak-hash': '328',
  'weak-randomness': '338',
  'authorization-removed': '862',
  'unchecked-key': '1321',
  'slow-regex': '1333',
};

/** SARIF reads braces as placeholders and `[text](target)` as a link. */
function message(text: string) {
  const literal = text.replace(/[{}]/g, '$&$&');
  return { text: literal.includes('](') ? literal.replace(/[\\[\]]/g, '\\$&') : literal };
}

function uriOf(path: RepoPath): string {
  const bytes = Buffer.from(pathToBytes(path)).toString('latin1');
  return bytes.replace(/[^\w./~-]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`);
}

function locationOf(path: RepoPath, startLine: number, endLine = startLine) {
  const artifactLocation = { uri: uriOf(path), uriBaseId: '%SRCROOT%' };
  return { physicalLocation: { artifactLocation, region: { startLine, endLine } } };
}

/** Only lines of the result have a place in the checkout that a SARIF reader shows. */
function citedLocation({ evidenceOf, task }: Outgoing, citation: Citation) {
  const evidence = evidenceOf(citation);
  const { lines, step } = citation;
  const isThere =
    evidence.kind === 'code' && evidence.side === 'result' && (!evidence.stale || evidence.round === task.round);
  return {
    ...(isThere && lines && locationOf(evidence.path, lines.start, lines.end)),
    message: message(step && isThere ? step : [step, evidence.title].filter(Boolean).join(': ')),
  };
}

const ruleOf = ({ lens, rule }: Finding) => (rule ? `${lens}/${rule}` : lens);

/** GitHub ranks an alert as one of security only by its rule. The findings come worst first. */
function descriptorOf(id: string, [worst]: Finding[]) {
  const { lens, rule, severity } = worst!;
  const words = (rule ?? `${lens} finding`).replaceAll('-', ' ');
  const name = capitalise(words.replace(/\b(sql|html|tls)\b/g, (word) => word.toUpperCase()));
  const cwe = lens === 'trust-boundary' && rule ? CWE[rule] : undefined;
  const tags = ['security', ...(cwe ? [`external/cwe/cwe-${cwe}`] : [])];
  return {
    id,
    shortDescription: message(name),
    fullDescription: message(`${name}, raised by the ${lens} lens of Countersign.`),
    help: message(
      'The message says what was found, and the related locations are its evidence. Mend it, or dismiss it in Countersign with a reason.',
    ),
    ...(OF_SECURITY.test(id) && { properties: { tags, 'security-severity': SECURITY_SCORES[severity] } }),
  };
}

function resultOf(out: Outgoing, finding: Finding) {
  const { id, title, detail, severity, grade, lenses, status, challenge, decided, duplicates, unverified } = finding;
  // Code scanning refuses a result that has no location.
  const path = finding.path ?? out.task.files.find((file) => file.status !== 'deleted')?.path ?? '.';
  const view = findingView(finding, out.task);
  // It refuses the whole file for one step of a flow that has none.
  const steps = view.steps
    .map((step) => ({ location: citedLocation(out, step) }))
    .filter(({ location }) => 'physicalLocation' in location);
  const paragraphs = [
    title,
    detail,
    finding.path === null && 'It concerns the whole change.',
    ...duplicates.map((other) => `In the words of ${other.lens}: ${other.title}`),
    challenge && `Challenger: ${challenge.outcome}. ${challenge.reason}`,
    grade === 'unsupported' && `Unsupported: ${unverified.join(' ')}`,
    status === 'open' && view.decision && capitalise(view.decision),
  ];
  return {
    ruleId: ruleOf(finding),
    ...(grade === 'unsupported' ? { kind: 'review', level: 'none' } : { kind: 'fail', level: LEVELS[severity] }),
    message: message(paragraphs.filter(Boolean).join('\n\n')),
    locations: [locationOf(path, Math.max(1, finding.line ?? 1))],
    relatedLocations: finding.citations
      .map((citation, index) => ({ id: index + 1, ...citedLocation(out, citation) }))
      .filter((location) => 'physicalLocation' in location),
    ...(steps.length > 0 && { codeFlows: [{ threadFlows: [{ locations: steps }] }] }),
    partialFingerprints: { 'countersign/v1': finding.fingerprint },
    suppressions:
      status === 'dismissed'
        ? [{ kind: 'external', status: 'accepted', justification: `${decided!.by}: ${decided!.reason}` }]
        : [],
    properties: { id, severity, grade, lenses, challenge: challenge?.outcome, ratings: challenge?.ratings },
  };
}

/** The current round as a SARIF 2.1.0 log. A review with gaps is an unsuccessful run, never an empty successful one. */
export function sarifOf(out: Outgoing, includeDismissed = false): string {
  const { id, kind, verdict, proof, reasons, baseTree, resultTree, lenses, problem, bundle, replay, stale } = out.task;
  // GitHub ignores suppressions, and would open an alert for each.
  const [dismissed, findings] = partition(
    discreetFindings(out).filter(({ status }) => status !== 'mended'),
    ({ status }) => status === 'dismissed' && !includeDismissed,
  );
  const rules = [...groupBy(findings, ruleOf)].map(([rule, own]) => descriptorOf(rule, own));
  const finished = verdict !== 'incomplete' && !problem && lenses.every(({ status }) => status !== 'incomplete');
  const invocation = {
    executionSuccessful: finished,
    toolExecutionNotifications: [...cautionsOf(out.task), ...reasons].map((reason) => ({
      level: 'warning',
      message: message(out.withoutPaths(reason)),
    })),
  };
  const run = {
    tool: { driver: { name: 'Countersign', semanticVersion: version, rules } },
    invocations: [invocation],
    results: findings.map((finding) => resultOf(out, finding)),
    properties: {
      task: id,
      kind,
      verdict,
      proof,
      baseTree,
      resultTree,
      replay,
      madeElsewhere: bundle !== null,
      stale,
      decisions: decisionTexts(out.task),
      dismissed: dismissed.map((finding) => resultOf(out, finding)),
    },
  };
  const log = { $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] };
  return `${JSON.stringify(log, null, 2)}\n`;
}
