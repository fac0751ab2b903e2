import * as z from 'zod';
import { splitLines } from '../../../record/text.ts';
import type { Format } from '../../reports/format.ts';

const Line = z.object({
  file: z.string().optional(),
  titles: z.array(z.string()),
  outcome: z.enum(['passed', 'failed', 'skipped']),
  message: z.string().optional(),
});

/** Mocha takes one reporter, and the project's own should write the log. So this listens to the runner instead. */
export const mocha: Format = {
  id: 'mocha',
  inNode: {
    entry: /\/node_modules\/mocha\/(bin\/_?mocha(\.js)?|lib\/cli\/cli\.js)$/,
    code: `
      const loaded = require(entry.replace(/\\/(bin|lib\\/cli)\\/[^/]+$/, ''));
      const { prototype } = loaded.Runner ?? loaded.default.Runner;
      const { emit } = prototype;
      const outcomes = { pass: 'passed', fail: 'failed', pending: 'skipped' };
      let first;
      prototype.emit = function (event, test, error) {
        if (event === 'start' && !first) {
          first = this;
          claim();
          fs.appendFileSync(report, '');
        }
        if (this === first && Object.hasOwn(outcomes, event)) {
          const titles = test.titlePath ? test.titlePath() : [test.fullTitle()];
          const message = error ? String(error.stack ?? error.message ?? error) : undefined;
          const file = test.file ?? test.parent?.file ?? undefined;
          fs.appendFileSync(report, JSON.stringify({ file, titles, outcome: outcomes[event], message }) + '\\n');
        }
        return emit.apply(this, arguments);
      };`,
  },
  readReport: (text) => splitLines(text).map((line) => Line.parse(JSON.parse(line))),
};
