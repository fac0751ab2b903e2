import type { Format, ReportedTest } from '../../reports/format.ts';
import { readJunit } from '../../reports/junit.ts';

export const pytest: Format = {
  id: 'pytest',
  overwrites: true,
  readReport: (text) => readJunit(text).map(withoutModule),
};

/** The class name begins with the module, which the file already says. A file that is not collected is only that. */
function withoutModule(test: ReportedTest): ReportedTest {
  const module = test.file?.replace(/\.py$/, '').replace(/[\\/]/g, '.');
  const [owner = '', ...rest] = test.titles;
  if (owner === module) return { ...test, titles: rest, group: rest.length === 0 };
  if (!owner.startsWith(`${module}.`)) return test;
  return { ...test, titles: [...owner.slice(`${module}.`.length).split('.'), ...rest] };
}
