import { groupBy } from '../../base/group-by.ts';
import type { Format, ReportedTest } from './format.ts';

export interface RunnerResults {
  format: Format;
  tests: ReportedTest[];
}

const words = (text: string) => text.replace(/[\s>#\\]+/g, ' ').trim();

/**
 * The runs in a log, without those that only repeat a report: a runner that writes one may print the same tests too.
 * A reported failure learns from its echo where the log shows it.
 */
export function withoutEchoes(
  printed: RunnerResults[],
  reports: RunnerResults[],
  resolve: (file: string) => string,
): ReportedTest[][] {
  if (reports.length === 0) return printed.map(({ tests }) => tests);
  const reported = reports.flatMap(({ tests }) => tests);
  const files = new Set(reported.flatMap(({ file }) => (file === undefined ? [] : resolve(file))));
  const byTitles = groupBy(reported, ({ titles }) => words(titles.join(' ')));

  // Mocha's TAP joins a test's titles, and Vitest's starts with the file.
  function isEcho({ file, titles, firstHand }: ReportedTest): boolean {
    if (firstHand || file !== undefined) return false;
    return files.has(resolve(titles[0]?.split(' > ')[0] ?? '')) || byTitles.has(words(titles.join(' ')));
  }

  return printed.flatMap(({ format, tests }) => {
    const isReported = reports.some((report) => report.format === format);
    const echoes = new Set(tests.filter((test) => isReported || isEcho(test)));
    for (const { titles, lines, outcome } of echoes) {
      const twin = byTitles.get(words(titles.join(' ')))?.find((test) => test.outcome === outcome && !test.lines);
      if (twin) twin.lines = lines;
    }
    return echoes.size === tests.length ? [] : [tests.filter((test) => !echoes.has(test))];
  });
}
