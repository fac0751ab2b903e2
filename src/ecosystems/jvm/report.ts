import type { Format } from '../reports/format.ts';

const GAPS: [line: RegExp, why: (name: string) => string][] = [
  [/^> Task (\S*:test) (?:UP-TO-DATE|FROM-CACHE)$/, (task) => `Gradle takes ${task} from an earlier run.`],
  [/^\[INFO\] (\S.*?) \.* ?SKIPPED$/, (module) => `Maven skips ${module}, which needs a module that fails.`],
  [/(The forked VM terminated without properly saying goodbye)/, () => 'The JVM of the tests crashes or exits.'],
  [/Process '(Gradle Test Executor) \d+' finished with non-zero/, () => 'The JVM of the tests crashes or exits.'],
];

/** Maven and Gradle write their tests as JUnit XML. Their log says which they never ran. */
export const buildTools: Format = {
  id: 'jvm',
  junitFiles: /[\\/](surefire-reports|failsafe-reports|test-results[\\/]\w+)[\\/]TEST-[^\\/]*$/,
  readLog() {
    let gap: string | undefined;
    let compiles = true;
    return {
      line(text) {
        compiles &&= !text.includes('COMPILATION ERROR');
        for (const [pattern, why] of GAPS) gap ??= pattern.test(text) ? why(pattern.exec(text)![1]!) : undefined;
      },
      end: () => undefined,
      unfinished: () => (compiles ? gap : undefined),
    };
  },
};
