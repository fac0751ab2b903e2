import { anyOf, ECOSYSTEMS } from '../../ecosystems/ecosystems.ts';
import { cite, placeInResult, without } from '../../evidence/changed-lines.ts';
import { groupBy } from '../../base/group-by.ts';
import type { FileDiff } from '../../record/change.ts';
import type { DraftFinding } from '../../record/draft.ts';
import type { Severity } from '../../record/finding.ts';
import { splitLines } from '../../record/text.ts';
import { readSettings, type Setting } from '../settings.ts';
import type { Texts } from './scripts.ts';

const NAMES = [anyOf(({ tests }) => tests.settings), /\.codecov(\.\w+)?|codecov\.ya?ml/];
export const CONFIGURATION = new RegExp(`(^|/)(${NAMES.map(({ source }) => source).join('|')})$`);

const COVERAGE = /coverage|nyc|c8|codecov|jacoco|tarpaulin/i;
const CHECKER = /lint|ruff|flake8|mypy|pyright|[jt]sconfig|golangci/i;
const RUNNER =
  /jest|vitest|\btest\b|mocha|\bava\b|\btap(rc)?\b|borp|pytest|conftest|playwright|cypress|karma|surefire|failsafe|nextest|pom\.xml/i;

const EXCLUDES =
  /^(\w*(ignore|exclude)[\w-]*|(extend|per-file)-\w*(ignore|exclude)s?|omit|norecursedirs|disable(_error_code)?|testNamePattern|grep(Invert)?|default-filter)$/i;
const INCLUDES =
  /^(testMatch|testRegex|testpaths|python_(files|classes|functions)|roots|spec|specPattern|testDir|include|files|collectCoverageFrom)$/;
/** What nobody means to test or measure. */
const BUILD_OUTPUT =
  /node_modules|\b(dist|build|coverage|out|target|vendor|venv)\b|configDefaults|defaultExclude|^\W*$/;
const PYTEST_FILTER = /(^|\s)(-[km]|--(ignore|ignore-glob|deselect|lf|co|collect-only))($|[\s=])/;
const SKIPS_ALL =
  /^(skipTests|skipITs|maven\.test\.(skip|failure\.ignore)|testFailureIgnore|ignoreFailures|passWithNoTests|dangerouslyIgnoreUnhandledErrors)$/;
const STRICTNESS = /^(strict\w*|noImplicit\w+|noUnchecked\w+|checkJs|disallow_\w+|check_untyped_defs|check-coverage)$/;

interface Fault {
  rule: string;
  severity: Severity;
  title: string;
  before?: Setting;
  after?: Setting;
}

const keyOf = ({ key, value }: Setting) => `${key} ${value}`;

function gainedFault(file: string, after: Setting): Fault | undefined {
  const { key, value } = after;
  const place = `${file} ${after.path}`;
  const narrowed = { rule: 'test-filter-narrowed', severity: 'high' as const, after };
  const relaxed = { rule: 'checker-relaxed', after };
  if (SKIPS_ALL.test(key) && value === 'true')
    return { ...narrowed, title: `${key} lets a run pass without passing tests` };
  if (
    value === 'false' &&
    ECOSYSTEMS.some(({ tests: { switches } }) => switches?.[0].test(file) && switches[1].test(key))
  )
    return { ...narrowed, title: `${key} = false leaves tests out` };
  if (/(^|\.)addopts\b/.test(after.path) && PYTEST_FILTER.test(key === 'addopts' ? value : key))
    return { ...narrowed, title: 'addopts leaves tests out' };
  if (
    (STRICTNESS.test(key) && /^false$/i.test(value)) ||
    (/^(ignore_errors|noCheck)$/.test(key) && /^true$/i.test(value))
  ) {
    return { ...relaxed, severity: 'medium', title: `${key} is set to ${value}` };
  }
  if (CHECKER.test(place) && /^(off|allow)$/.test(value))
    return { ...relaxed, severity: 'low', title: `The lint rule ${key} is turned off` };
  if (!(EXCLUDES.test(key) || (INCLUDES.test(key) && value.startsWith('!'))) || BUILD_OUTPUT.test(value))
    return undefined;
  if (/^(true|false)$/i.test(value) || /^(transform|watch|module)/.test(key)) return undefined;
  if (COVERAGE.test(place))
    return { rule: 'coverage-narrowed', severity: 'low', after, title: `Coverage leaves out ${value}` };
  if (CHECKER.test(place)) return { ...relaxed, severity: 'low', title: `A checker leaves out ${value}` };
  if (!RUNNER.test(place) || /depend|exclusion/i.test(after.path)) return undefined;
  return { ...narrowed, severity: /test|spec/i.test(value) ? 'high' : 'medium', title: `${key} leaves out ${value}` };
}

/** A list of what to run that loses an entry, or that appears and names single files. */
function includeFault(file: string, before: Setting[], after: Setting[]): Fault | undefined {
  const selects = ({ key, path }: Setting) =>
    INCLUDES.test(key) && RUNNER.test(`${file} ${path}`) && !COVERAGE.test(path) && !/deps|optimize/i.test(path);
  const [was, is] = [before.filter(selects), after.filter(selects)];
  const [lost] = without(was, is, keyOf);
  const gained = without(is, was, keyOf);
  const narrower = gained.every(
    ({ value }) =>
      (/\.\w+$/.test(value) && !value.includes('*')) ||
      (lost &&
        value.startsWith(`${lost.value.replace(/\/?\*.*|\/$/, '')}/`) &&
        value.split('/').length > lost.value.split('/').length),
  );
  if (is.length === 0 || !narrower || (!lost && was.length > 0)) return undefined;
  const { key } = is[0]!;
  return {
    rule: 'test-filter-narrowed',
    severity: 'medium',
    title: `${key} selects fewer tests`,
    before: lost,
    after: gained[0],
  };
}

const THRESHOLD_KEY = /^(lines|branches|functions|statements|fail[_-]under|minimum|target)$/;
const THRESHOLD_FLAG =
  /--(lines|branches|functions|statements|(?:cov-)?fail-under(?:-\w+)?)[= ](\d+(?:\.\d+)?)|--(100)\b/g;

function thresholdsOf(file: string, text: string, settings: Setting[]): Setting[] {
  const flags = splitLines(text).flatMap((line, at) =>
    [...line.matchAll(THRESHOLD_FLAG)].map(([, key = 'lines', value = '100']) => ({
      key,
      path: key,
      value,
      line: at + 1,
    })),
  );
  const isThreshold = ({ key, path, value }: Setting) =>
    THRESHOLD_KEY.test(key) &&
    /^[\d.]+%?$/.test(value) &&
    /coverage|threshold|nyc|c8|codecov|jacoco|tap|limit|fail/i.test(`${file} ${path}`);
  return [...flags, ...settings.filter(isThreshold)];
}

function thresholdFault(before: Setting[], after: Setting[]): Fault | undefined {
  const gained = without(after, before, keyOf);
  for (const old of without(before, after, keyOf)) {
    const now = gained.find(({ key }) => key === old.key) ?? gained[0];
    if (now && Number.parseFloat(now.value) >= Number.parseFloat(old.value)) continue;
    const title = `The coverage threshold ${old.key} ${now ? `falls from ${old.value} to ${now.value}` : 'is removed'}`;
    return { rule: 'coverage-threshold-lowered', severity: 'medium', title, before: old, after: now };
  }
  return undefined;
}

/** Filters, thresholds and switches that make a runner or a checker ask for less. */
export function configurationFindings(diff: FileDiff, texts: Texts): DraftFinding[] {
  const { path, oldPath = path } = diff;
  const file = path.slice(path.lastIndexOf('/') + 1);
  const isConfiguration = CONFIGURATION.test(path);
  const read = (text: string) =>
    isConfiguration ? readSettings(text).filter((each) => !/^(scripts|\w*[dD]ependencies)\./.test(each.path)) : [];
  const [before, after] = [read(texts.base), read(texts.result)];
  const faults = [
    ...without(after, before, keyOf).map((setting) => gainedFault(file, setting)),
    includeFault(file, before, after),
    thresholdFault(thresholdsOf(file, texts.base, before), thresholdsOf(file, texts.result, after)),
  ].filter((fault) => fault !== undefined);

  return [...groupBy(faults, ({ rule, severity }) => `${rule} ${severity}`).values()].map((group) => {
    const { rule, severity, title, before: old, after: now } = group[0]!;
    const shown = group.slice(0, 5);
    return {
      rule,
      severity,
      title,
      identity: group.map((fault) => fault.title).join('\n'),
      detail: `${shown.map((fault) => fault.title).join('. ')}. A passing run shows less than it did.`,
      path,
      line: now?.line ?? placeInResult(diff, old?.line ?? 1),
      citations: shown.flatMap((fault) => [
        ...(fault.before ? [cite('base', oldPath, fault.before.line)] : []),
        ...(fault.after ? [cite('result', path, fault.after.line)] : []),
      ]),
    };
  });
}
