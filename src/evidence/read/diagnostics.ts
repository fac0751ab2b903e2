import type { Diagnostic } from '../observation.ts';
import type { ScratchPaths } from './scratch-paths.ts';

const PATH = String.raw`(?<path>(?:[A-Za-z]:)?[^\s:()][^:()]{0,500}?)`;
const ONE_LINE = [
  String.raw`^(?:vet: )?${PATH}:(?<line>\d+)(?::(?<column>\d+))?(?::| -) +(?<message>\S.*)$`,
  // tsc, MSBuild
  String.raw`^${PATH}\((?<line>\d+),(?<column>\d+)\): (?<message>.+)$`,
  // javac under Maven
  String.raw`^\[(?<level>ERROR|WARNING)\] ${PATH}:\[(?<line>\d+),(?<column>\d+)\] (?<message>.+)$`,
].map((source) => new RegExp(source));
/** rustc and Ruff: the message is on the line before. */
const ARROW = new RegExp(String.raw`^ *(?:-->|[,╭][-─]\[) ?${PATH}:(?<line>\d+):(?<column>\d+)\]?$`);
/** ESLint's default: the path is a heading. */
const UNDER_HEADING = /^ +(?<line>\d+):(?<column>\d+) +(?<message>(?:error|warning) .+)$/;

export const MOST_DIAGNOSTICS = 50_000;

/** Reads `file:line` diagnostics from a log. A line counts only if it names a file of the tree. */
export function readDiagnostics(paths: ScratchPaths) {
  const found: Diagnostic[] = [];
  const withColumn: Diagnostic[] = [];
  let heading = '';
  let previous = '';

  function parse(text: string): Record<string, string | undefined> | undefined {
    const arrow = ARROW.exec(text)?.groups;
    if (arrow) return /^(note|help):/.test(previous) ? undefined : { ...arrow, message: previous };
    const listed = UNDER_HEADING.exec(text)?.groups;
    if (listed) return { ...listed, path: heading };
    return ONE_LINE.map((pattern) => pattern.exec(text)?.groups).find(Boolean);
  }

  return {
    line(text: string, logLine: number): void {
      const { path: printed, line, column, level, message = '' } = (/[:(]\[?\d/.test(text) && parse(text)) || {};
      const path = printed && paths.resolve(printed);
      if (path && found.length < MOST_DIAGNOSTICS) {
        const said = paths.strip(message).replace(/\s+/g, ' ').trim();
        const diagnostic = {
          path,
          line: Math.max(1, Number(line)),
          level: levelOf(level ?? said),
          message: said,
          logLine,
        };
        found.push(diagnostic);
        if (column) withColumn.push(diagnostic);
      }
      if (/^\S/.test(text)) heading = text;
      previous = text;
    },
    isFull: () => found.length === MOST_DIAGNOSTICS,
    /** Test runners print `file:line:` in tracebacks, but never with a column. */
    end: (amongTests: boolean): Diagnostic[] => (amongTests ? withColumn : found),
  };
}

function levelOf(text: string): Diagnostic['level'] {
  const word = /^(?:fatal )?(error|warning|note|info)\b/i.exec(text)?.[1]?.toLowerCase();
  return word === 'error' || word === 'warning' ? word : word ? 'note' : null;
}
