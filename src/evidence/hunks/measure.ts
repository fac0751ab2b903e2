import type { CheckReport } from '../../record/check.ts';
import { Failure } from '../../record/failure.ts';
import { type HunkEvidence, hunksSummary } from '../../record/hunks.ts';
import { displayPath } from '../../record/path.ts';
import { count, nameSome } from '../../record/text.ts';
import { reportOn } from '../compare/proof.ts';
import type { ParsableChange } from '../parsed-files.ts';
import type { CheckedChange } from '../run-checks.ts';
import { type ChangedHunk, changedHunks, hasBehaviour, isProductSource } from './changed-code.ts';
import { Measurement, type NewCodeProof } from './measurement.ts';
import type { Checked } from './suites.ts';
import type { Trial } from './trials.ts';
import type { FileEdits } from './variant-trees.ts';
import { isAllProbed } from './undo.ts';

const LEAST_SECONDS = 30;
const HURRIED_SECONDS = 3;
const SECONDS_VARIABLE = 'COUNTERSIGN_HUNK_SECONDS';

/** Edits of the result that someone wants tried on the tests. */
export interface Experiment {
  /** As in "without the special case at cart.js:4". */
  name: string;
  edits: FileEdits;
}

export interface MeasuredChange {
  /** Unset if nothing was measured. */
  report?: CheckReport;
  hunks: ChangedHunk[];
  /** By experiment. One that could not be tried is missing. */
  trials: Map<Experiment, Trial>;
  /** Set if the change is all statements that no test runs: the logs that show it. */
  nothingRan?: string[];
}

/** One run of the tests, or 30 seconds if that is more. A hook gets less, unless the person has set a time. */
function budgetMs(checks: Checked[], isHurried = false): number {
  const set = process.env[SECONDS_VARIABLE]?.trim();
  const suiteMs = checks.reduce((sum, { runs }) => sum + runs.result.durationMs, 0);
  if (!set) return isHurried ? Math.max(suiteMs / 4, 1000 * HURRIED_SECONDS) : Math.max(suiteMs, 1000 * LEAST_SECONDS);
  if (/^\d+(\.\d+)?$/.test(set)) return 1000 * Number(set);
  throw new Failure('usage', 'bad-variable', `${SECONDS_VARIABLE} is "${set}". It takes a number of seconds.`);
}

/** Shows which changed lines the tests run, which hunks they need, and which mutants they miss. Rejects on Stop. */
export async function measureHunks(
  checked: CheckedChange | undefined,
  change: ParsableChange,
  experiments: Experiment[],
): Promise<MeasuredChange> {
  const checks = checked?.checks ?? [];
  const context = checks[0]?.runner.context;
  const hunks = (await changedHunks(change)).filter(({ diff }) => !context?.scratch.hidden(diff.path));
  const testing = checks.filter(({ tested }) => tested);
  const [trials, budget] = [new Map<Experiment, Trial>(), budgetMs(testing, context?.isHurried)];
  const isSound = checks.every(({ result }) => !result.regressed && !result.unusable);
  if (!checked || !context || !isSound || budget === 0) return { hunks, trials };

  const active = hunks.filter(hasBehaviour);
  const isWorthRuns = testing.length > 0 && active.some(({ changes }) => changes !== 'tooling');
  const measurement = isWorthRuns ? await Measurement.start(active, testing, change, context, budget) : undefined;
  for (const experiment of experiments) {
    const trial = await measurement?.tryEdits(experiment.name, experiment.edits);
    if (trial) trials.set(experiment, trial);
  }
  await measurement?.finish();

  const evidence = new Map(
    hunks.map((hunk) => [hunk, (hasBehaviour(hunk) && measurement?.evidenceOf(hunk)) || unmeasured(hunk, testing)]),
  );
  const source = active.filter(({ changes, diff }) => changes === 'code' && isProductSource(diff.path));
  const probed = source.filter(({ sites }) => sites.size > 0);
  const noneRan = probed.length > 0 && probed.every((hunk) => evidence.get(hunk)!.ran === false);
  // A hunk with no probe, in Ruby for one, may be run by a test for all that is known.
  const isUntested = (hunk: ChangedHunk) =>
    evidence.get(hunk)!.needed === false || (hunk.file && !evidence.get(hunk)!.needed);
  // A decorator or a default may matter though its function is never called. A statement cannot.
  const nothingRan = noneRan && active.every(isOnlyStatements);
  // A new constant runs when its file loads, which tests nothing of the function that uses it.
  const unrun = probed.filter((hunk) => evidence.get(hunk)!.unrun?.length);
  const isOnlyLoaded = probed.every((hunk) => measurement?.isOnlyLoaded(hunk) && evidence.get(hunk)!.needed === false);
  const idle = nothingRan || (noneRan && source.every(isUntested)) ? probed : [];
  const untested = testing.length === 0 ? source : isOnlyLoaded && source.every(isUntested) ? unrun : idle;
  const paths = [...new Set(untested.map(({ diff }) => displayPath(diff.path)))];
  const proven = measurement?.newCodeProof ? withProof(checked, measurement.newCodeProof) : checked.report;
  return {
    hunks,
    trials,
    nothingRan: nothingRan ? measurement?.coverage.evidence : undefined,
    report: {
      ...proven,
      summary: [proven.summary, testing.length > 0 && hunksSummary([...evidence.values()])].filter(Boolean).join(' · '),
      hunks: [...evidence.values()],
      ...(paths.length > 0 && { untested: `No test runs the changed code in ${nameSome(paths, 3)}.` }),
    },
  };
}

function isOnlyStatements(hunk: ChangedHunk): boolean {
  return (
    isAllProbed(hunk) && [...hunk.sites.values()].every(({ node }) => hunk.file!.grammar.code.functionOf(node) !== node)
  );
}

function unmeasured(hunk: ChangedHunk, testing: Checked[]): HunkEvidence {
  const common = { id: hunk.id, line: hunk.line, needed: null, ran: null, evidence: [], survivors: [] };
  if (!hasBehaviour(hunk)) {
    const note = `It changes only ${hunk.changes === 'types' ? 'types or docs' : 'comments or formatting'}.`;
    return { ...common, hasBehaviour: false, unrun: [], note };
  }
  const note = testing.length > 0 ? 'It sets up tools or dependencies, so it is not undone.' : 'No check runs tests.';
  return { ...common, hasBehaviour: true, unrun: null, note };
}

function withProof({ report, checks }: CheckedChange, { checked, tests, how, evidence }: NewCodeProof): CheckReport {
  const judgements = checks.map((one) => (one === checked ? { ...one, proves: true } : one));
  const { proof, proofIfConfirmed } = reportOn(judgements, report.results, false, []);
  const note = `It cannot load on the base, and fails ${how}.`;
  const results = report.results.map((result) =>
    result.id === checked.result.id
      ? {
          ...result,
          tests: result.tests.map((test) => (tests.some(({ name }) => name === test.name) ? { ...test, note } : test)),
          notes: result.notes.filter((one) => !one.includes('cannot load on the base')),
          evidence: [...result.evidence, evidence],
        }
      : result,
  );
  const who = tests.length > 0 ? count(tests.length, 'new test fails', 'new tests fail') : `${checked.result.id} fails`;
  const rest = report.summary.split(' · ').filter((part) => !part.endsWith('cannot load on the base'));
  const summary = [`${who} once the new code is ${how.split(' ').at(-1)}`, ...rest].join(' · ');
  return { ...report, proof, proofIfConfirmed, results, summary };
}
