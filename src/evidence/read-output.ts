import { basename } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Redactor } from '../policy/redact.ts';
import { messageOf } from '../record/failure.ts';
import { shorten } from '../record/text.ts';
import type { FrozenTree } from '../record/tree.ts';
import { readDiagnostics } from './diagnostics.ts';
import type { Format, ReportedTest } from './formats/format.ts';
import { FORMATS } from './formats/formats.ts';
import { isJunit, readJunit } from './formats/junit.ts';
import type { Diagnostic, Observation } from './observation.ts';
import { readReportFile } from './report-files.ts';
import { readSarif } from './sarif.ts';
import type { ScratchPaths } from './scratch-paths.ts';
import { LOAD_ERROR, nameTests } from './test-names.ts';

const LINE_LENGTH = 4000;
const MOST_SARIF_CHARACTERS = 32 * 2 ** 20;
const NO_TESTS =
  /\bNo (tests?|test files|specs) (to run|found|were found|executed)|\bno tests ran\b|^ *0 (tests|passing|examples|specs)\b/i;

/** All that a command left behind. */
export interface Output {
  log: AsyncIterable<string> | Iterable<string>;
  /** Reports that runners wrote because we asked. */
  asked: { format: Format; file: string }[];
  /** XML and SARIF files that it wrote unasked. */
  found: string[];
}

export type Reading = Pick<Observation, 'tests' | 'diagnostics' | 'loadError' | 'doubts' | 'logLines'>;

/** What a terminal would show: no colours, and none of a progress bar that the line overwrites. */
export function plainLine(line: string): string {
  const start = line.trimEnd().lastIndexOf('\r') + 1;
  return stripVTControlCharacters(line.slice(start, start + LINE_LENGTH)).trimEnd();
}

export async function readOutput(
  output: Output,
  paths: ScratchPaths,
  tree: FrozenTree,
  redactor: Redactor,
): Promise<Reading> {
  const log = await readLog(output.log, paths);
  const doubts: string[] = [];
  async function attempt<T>(what: string, read: () => Promise<T | undefined>): Promise<T[]> {
    try {
      return [await read()].filter((value) => value !== undefined);
    } catch (error) {
      doubts.push(
        await redactor.text(`${what} could not be read: ${shorten(messageOf(error).replace(/\s+/g, ' '), 200)}`),
      );
      return [];
    }
  }

  const reports: ReportedTest[][] = [];
  const junit: ReportedTest[][] = [];
  const sarif = await attempt('The SARIF in the log', async () =>
    log.sarif ? readSarif(log.sarif, paths) : undefined,
  );
  for (const { format, file } of output.asked) {
    reports.push(
      ...(await attempt(`The ${format.id} report`, async () => format.readReport?.(await readReportFile(file)))),
    );
  }
  for (const file of output.found) {
    if (!/\.xml$/i.test(file)) {
      sarif.push(...(await attempt(basename(file), async () => readSarif(await readReportFile(file), paths))));
    } else if (reports.length + log.runs.length === 0) {
      // Only as a last resort: a runner that was read already may have been set up to write JUnit XML as well.
      const read = (text: string) => (isJunit(text) ? readJunit(text) : undefined);
      junit.push(...(await attempt(basename(file), async () => read(await readReportFile(file)))));
    }
  }

  // A runner that wrote a report may have printed the same tests as TAP.
  const size = (run: ReportedTest[]) => run.filter((test) => !test.group).length;
  const printed = log.runs.filter((run) => reports.length === 0 || size(run) !== size(reports.flat()));
  const written = await Promise.all([...reports, ...junit].map((run) => redactTests(run, redactor)));
  const runs = [...written, ...printed];
  const tests = runs.length > 0 || log.saysNoTests ? await nameTests(runs.flat(), paths, tree) : null;
  const diagnostics = [...log.diagnostics.end(runs.length > 0), ...(await redactDiagnostics(sarif.flat(), redactor))];
  return { tests, diagnostics, doubts, loadError: log.loadError, logLines: log.lines };
}

async function readLog(log: Output['log'], paths: ScratchPaths) {
  const readers = FORMATS.flatMap((format) => format.readLog?.() ?? []);
  const diagnostics = readDiagnostics(paths);
  let [lines, loadError, saysNoTests] = [0, false, false];
  let json: string | undefined;
  let sarif: string | undefined;
  for await (const whole of log) {
    const text = plainLine(whole);
    lines += 1;
    for (const reader of readers) reader.line(text, lines);
    diagnostics.line(text, lines);
    loadError ||= LOAD_ERROR.test(text);
    saysNoTests ||= NO_TESTS.test(text);

    if (text.startsWith('{')) json = '';
    if (json === undefined) continue;
    json = json.length > MOST_SARIF_CHARACTERS ? undefined : `${json}${whole}\n`;
    if (json && /^[{}]/.test(text) && whole.trimEnd().endsWith('}')) {
      if (/"version": *"2\.1\.0"/.test(json) && /"runs": *\[/.test(json)) sarif = json;
      json = undefined;
    }
  }
  const runs = readers.map((reader) => reader.end()).filter((run) => run !== undefined);
  return { runs, diagnostics, sarif, lines, loadError, saysNoTests };
}

/** The log was redacted on its way to disk. A report was not, and is redacted once its escapes are undone. */
async function redactTests(tests: ReportedTest[], redactor: Redactor): Promise<ReportedTest[]> {
  const texts = tests.flatMap((test) => [
    test.file ?? '',
    test.outcome === 'failed' ? (test.message ?? '') : '',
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
