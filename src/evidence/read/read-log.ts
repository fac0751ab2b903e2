import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { MOST_DIAGNOSTICS, readDiagnostics } from './diagnostics.ts';
import { FORMATS } from '../../ecosystems/reports/formats.ts';
import { steadyPart } from '../run/failure-signature.ts';
import type { ScratchPaths } from './scratch-paths.ts';
import { LOAD_ERROR } from '../../ecosystems/failures.ts';
import { failureLines } from './failure-lines.ts';

const LINE_LENGTH = 4000;
const MOST_SARIF_MB = 32;
const MOST_STREAMS = 1000;
const NO_TESTS =
  /\bNo (tests?|test files|specs) (to run|found|were found|executed)|\bno tests ran\b|^ *0 (tests|passing|examples|specs)\b/i;
const FAULT = /\b(FAIL|FAILED|ERROR)\b|\b\w*[eE]rror:|[✕✖✗×] /;
const MAY_BE_FAULT = /fail|error|not ok|expected|[✕✖✗×]/i;
/** `pnpm -r` announces each script as `folder script$ command`, then prints its lines after `folder script: `. */
const ANNOUNCED = /^((\S+) \S+)\$ /;
/** Turborepo announces a task as `package:task: cache …`, and prints its lines after the same prefix. */
const TURBO_TASK = /^(\S+:\S+): cache (?:miss|bypass|hit)/;
/** `yarn workspaces foreach --verbose` does the same with `[package]: Process started`. */
const YARN_TASK = /^(\[\S+\]): Process started$/;
const PREFIXED = /^(\S+(?: \S+)??):(?: |$)/;

/** What a terminal would show: no colours, and none of a progress bar that the line overwrites. */
export function plainLine(line: string): string {
  const start = line.trimEnd().lastIndexOf('\r') + 1;
  return stripVTControlCharacters(line.slice(start, start + LINE_LENGTH)).trimEnd();
}

/** The lines of one program. Those of a workspace's packages are interleaved, and name files from their own folder. */
function openStream(paths: ScratchPaths, folder = '.') {
  const resolve = (printed: string) =>
    (posix.isAbsolute(printed) ? undefined : paths.resolve(`${folder}/${printed}`)) ?? paths.resolve(printed);
  return {
    readers: FORMATS.flatMap((format) => (format.readLog ? [{ format, reader: format.readLog() }] : [])),
    diagnostics: readDiagnostics(folder === '.' ? paths : { ...paths, resolve }),
  };
}

/** Picks the SARIF documents out of other output. Each starts and ends at the margin. */
function sarifFinder() {
  const found = { documents: [] as string[], tooLarge: false };
  let json: string | undefined;
  function line(text: string, whole: string): void {
    if (text.startsWith('{')) json = '';
    if (json === undefined) return;
    json += `${whole}\n`;
    const tooLarge = json.length > MOST_SARIF_MB * 2 ** 20;
    if (!tooLarge && !(/^[{}]/.test(text) && whole.trimEnd().endsWith('}'))) return;
    const isSarif = /"runs": *\[/.test(json) && (tooLarge || /"version": *"2\.1\.0"/.test(json));
    if (isSarif && tooLarge) found.tooLarge = true;
    else if (isSarif) found.documents.push(json);
    json = undefined;
  }
  return { line, found };
}

/** The tests, diagnostics and SARIF documents that a command printed. */
export async function readLog(log: AsyncIterable<string> | Iterable<string>, paths: ScratchPaths) {
  const own = openStream(paths);
  const streams = new Map([['', own]]);
  const sarif = sarifFinder();
  const failures = failureLines();
  let [lines, loadError, saysNoTests] = [0, false, false];
  let faultLine: number | undefined;
  const faults = createHash('sha256');
  for await (const whole of log) {
    const printed = plainLine(whole);
    const [, name, folder] = ANNOUNCED.exec(printed) ?? TURBO_TASK.exec(printed) ?? YARN_TASK.exec(printed) ?? [];
    if (name && !streams.has(name) && streams.size < MOST_STREAMS) streams.set(name, openStream(paths, folder));
    const [prefix = '', speaker = ''] = PREFIXED.exec(printed) ?? [];
    const stream = streams.get(speaker) ?? own;
    const text = stream === own ? printed : printed.slice(prefix.length);
    lines += 1;
    for (const { reader } of stream.readers) reader.line(text, lines);
    stream.diagnostics.line(text, lines);
    sarif.line(printed, whole);
    if (FAULT.test(text)) faultLine = lines;
    if (MAY_BE_FAULT.test(text)) {
      faults.update(steadyPart(paths.strip(text)));
      failures.line(paths.strip(text));
    }
    loadError ||= LOAD_ERROR.test(text);
    saysNoTests ||= NO_TESTS.test(text);
  }

  // Packages start in any order, and tests of one name are told apart by theirs.
  const all = [...streams].toSorted(([a], [b]) => a.localeCompare(b)).map(([, stream]) => stream);
  const reliabilityWarnings = [
    sarif.found.tooLarge && `The SARIF in the log is larger than ${MOST_SARIF_MB} MB, and was not read.`,
    all.some(({ diagnostics }) => diagnostics.isFull()) &&
      `Only its first ${MOST_DIAGNOSTICS.toLocaleString('en')} diagnostics were read.`,
  ].filter((warning) => warning !== false);
  const runs = all
    .flatMap(({ readers }) => readers)
    .map(({ format, reader }) => ({ format, tests: reader.end(), unfinished: reader.unfinished?.() }));
  return {
    runs: runs.flatMap(({ format, tests }) => (tests ? [{ format, tests }] : [])),
    unfinished: runs.flatMap(({ unfinished }) => unfinished ?? []),
    diagnostics: (amongTests: boolean) => all.flatMap(({ diagnostics }) => diagnostics.end(amongTests)),
    sarif: sarif.found.documents,
    lines,
    faultLine,
    faults: faults.digest('hex').slice(0, 16),
    failureLines: failures.found,
    loadError,
    saysNoTests,
    reliabilityWarnings,
  };
}
