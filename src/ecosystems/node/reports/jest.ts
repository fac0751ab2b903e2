import * as z from 'zod';
import { type Format, type ReportedTest, Title } from '../../reports/format.ts';

const Report = z.object({
  testResults: z.array(
    z.object({
      name: z.string(),
      status: z.string(),
      message: z.string().nullish(),
      assertionResults: z.array(
        z.object({
          ancestorTitles: z.array(Title),
          title: Title,
          status: z.string(),
          failureMessages: z.array(z.string()).nullish(),
        }),
      ),
    }),
  ),
});

export const jest: Format = { id: 'jest', readReport: readJestJson };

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
