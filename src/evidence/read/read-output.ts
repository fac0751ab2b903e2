import { basename } from 'node:path';
import * as z from 'zod';
import type { Redactor } from '../../policy/redact.ts';
import { messageOf } from '../../record/failure.ts';
import { shorten } from '../../record/text.ts';
import type { FrozenTree } from '../../record/tree.ts';
import type { Format, ReportedTest } from '../../ecosystems/reports/format.ts';
import { isJunit, readJunit } from '../../ecosystems/reports/junit.ts';
import { FORMATS } from '../../ecosystems/reports/formats.ts';
import { type RunnerResults, withoutEchoes } from '../../ecosystems/reports/echoes.ts';
import type { Diagnostic, Observation } from '../observation.ts';
import { readLog } from './read-log.ts';
import { MOST_REPORT_FILES, readReportFile } from './report-files.ts';
import { readSarif } from './sarif.ts';
import type { ScratchPaths } from './scratch-paths.ts';
import { nameTests } from './test-names.ts';

/** All that a command left behind. */
interface Output {
  log: AsyncIterable<string> | Iterable<string>;
  /** Reports that runners wrote because we asked. */
  asked: { format: Format; file: string }[];
  /** XML and SARIF files that it wrote unasked. */
  found: string[];
}

type Reading = Pick<
  Observation,
  'tests' | 'diagnostics' | 'loadError' | 'reliabilityWarnings' | 'logLines' | 'faultLine' | 'faults' | 'failureLines'
>;

const UNFINISHED = 'Its results are incomplete.';

/** The doubt says that the runner stopped early. The tests that it did report are reported rightly. */
export const isUnfinished = (warning: string) => warning.startsWith(UNFINISHED);

export async function readOutput(
  output: Output,
  paths: ScratchPaths,
  tree: FrozenTree,
  redactor: Redactor,
): Promise<Reading> {
  const log = await readLog(output.log, paths);
  const { reliabilityWarnings, unfinished } = log;
  if (output.found.length >= MOST_REPORT_FILES) {
    reliabilityWarnings.push(
      `It wrote ${MOST_REPORT_FILES.toLocaleString('en')} XML or SARIF files or more, and not all were read.`,
    );
  }
  async function attempt<T>(what: string, read: () => Promise<T | undefined>): Promise<T[]> {
    try {
      return [await read()].filter((value) => value !== undefined);
    } catch (error) {
      const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
      reliabilityWarnings.push(
        await redactor.text(`${what} could not be read: ${shorten(cause.replace(/\s+/g, ' '), 200)}`),
      );
      return [];
    }
  }

  const reports: RunnerResults[] = [];
  const junit: ReportedTest[][] = [];
  const sarif: Diagnostic[][] = [];
  for (const text of log.sarif)
    sarif.push(...(await attempt('The SARIF in the log', async () => readSarif(text, paths))));
  for (const { format, file } of output.asked) {
    const read = await attempt(`The ${format.id} report`, async () => {
      const text = await readReportFile(file);
      if (!text || format.isFinished?.(text) === false) unfinished.push(`${format.id} ends before its report does.`);
      return text ? format.readReport?.(text) : undefined;
    });
    for (const tests of read) reports.push({ format, tests: await redactTests(tests, redactor) });
  }
  for (const file of output.found) {
    if (!/\.xml$/i.test(file)) {
      sarif.push(...(await attempt(basename(file), async () => readSarif(await readReportFile(file), paths))));
    } else if (reports.length + log.runs.length === 0 || FORMATS.some(({ junitFiles }) => junitFiles?.test(file))) {
      // Others only as a last resort: a runner that was read already may have been set up to write JUnit XML as well.
      const read = (text: string) => (isJunit(text) ? readJunit(text) : undefined);
      junit.push(...(await attempt(basename(file), async () => read(await readReportFile(file)))));
    }
  }

  const printed = withoutEchoes(log.runs, reports, (file) => paths.resolve(file) ?? paths.strip(file));
  const found = await Promise.all(junit.map((run) => redactTests(run, redactor)));
  const runs = [...reports.map(({ tests }) => tests), ...found, ...printed];
  reliabilityWarnings.push(...new Set(unfinished.map((why) => `${UNFINISHED} ${why}`)));
  const tests = runs.length > 0 || log.saysNoTests ? await nameTests(runs.flat(), paths, tree) : null;
  const diagnostics = [...log.diagnostics(runs.length > 0), ...(await redactDiagnostics(sarif.flat(), redactor))];
  const { loadError, lines: logLines, faultLine, faults } = log;
  return {
    tests,
    diagnostics,
    reliabilityWarnings,
    loadError,
    logLines,
    faultLine,
    faults,
    ...(!tests && { failureLines: log.failureLines }),
  };
}

/** The log was redacted on its way to disk. A report was not, and is redacted once its escapes are undone. */
async function redactTests(tests: ReportedTest[], redactor: Redactor): Promise<ReportedTest[]> {
  const texts = tests.flatMap((test) => [
    test.file ?? '',
    test.outcome === 'passed' ? '' : (test.message ?? ''),
    ...test.titles,
  ]);
  const next = await redactEach(texts, redactor);
  return tests.map((test) => ({ ...test, file: next() || undefined, message: next(), titles: test.titles.map(next) }));
}

async function redactDiagnostics(diagnostics: Diagnostic[], redactor: Redactor): Promise<Diagnostic[]> {
  const next = await redactEach(
    diagnostics.map(({ message }) => message),
    redactor,
  );
  return diagnostics.map((diagnostic) => ({ ...diagnostic, message: shorten(next(), 2000) }));
}

/** Redacts many texts in one pass, and hands them back in order. It relies on redaction keeping every line. */
async function redactEach(texts: string[], redactor: Redactor): Promise<() => string> {
  const lines = (await redactor.text(texts.join('\n'))).split('\n');
  let [index, at] = [0, 0];
  return () => lines.slice(at, (at += texts[index++]!.split('\n').length)).join('\n');
}
