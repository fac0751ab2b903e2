import * as z from 'zod';
import type { Format, ReportedTest } from '../../reports/format.ts';

const Report = z.object({
  testResults: z.array(
    z.object({
      name: z.string(),
      status: z.string(),
      message: z.string().nullish(),
      assertionResults: z.array(
        z.object({
          ancestorTitles: z.array(z.string()),
          title: z.string(),
          status: z.string(),
          failureMessages: z.array(z.string()).nullish(),
        }),
      ),
    }),
  ),
});

export const jest: Format = {
  id: 'jest',
  inNode: {
    entry: /\/node_modules\/(jest(-cli)?\/bin\/jest|react-scripts\/scripts\/test)\.js$/,
    code: `
      claim();
      const at = args.findIndex((arg) => /^--output-?[fF]ile(=|$)/.test(arg));
      if (at < 0) return addFlags('--json', '--outputFile=' + report);
      const theirs = path.resolve(args[at].split('=')[1] ?? args[at + 1]);
      addFlags('--json');
      process.on('exit', () => fs.existsSync(theirs) && fs.copyFileSync(theirs, report));`,
  },
  readReport: readJestJson,
};

/** Vitest writes the same format. */
export function readJestJson(text: string): ReportedTest[] {
  return Report.parse(JSON.parse(text)).testResults.flatMap(({ name: file, status, message, assertionResults }) => {
    const tests = assertionResults.map((test): ReportedTest => ({
      file,
      titles: [...test.ancestorTitles.filter(Boolean), test.title],
      outcome: test.status === 'passed' || test.status === 'failed' ? test.status : 'skipped',
      message: test.failureMessages?.join('\n'),
    }));
    const outcome = status === 'failed' ? 'failed' : 'passed';
    return [...tests, { file, titles: [], group: true, outcome, message: message ?? undefined }];
  });
}
