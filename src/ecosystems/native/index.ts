import type { Ecosystem } from '../ecosystem.ts';
import { detection } from './detect.ts';
import { environment } from './environment.ts';
import { locator, SOURCES } from './locate.ts';
import { narrow } from './narrow.ts';
import { automake } from './reports/automake.ts';
import { ctest } from './reports/ctest.ts';

export const native: Ecosystem = {
  id: 'native',
  sources: SOURCES,
  tests: {
    // As in `xmltest.cpp`, a name may run into the word. Some other words end in it too.
    names: /(^tests?[_-].*|_spec|Tests?|(?<!la|con|at|pro|de|fas|grea|shor|smar|hit|[_-]g|^g)tests?)\.(c|cc|cpp|cxx)$/,
    runnable: /((^|[_-])(unit)?tests?[_-].*|[tT]ests?)\.c\w*$/,
    call: /ctest/,
    filters: [[/ctest/, /^(-[REL]|-LE|--(tests|exclude)-regex)$/]],
  },
  analyzers: /^clang-(format|tidy)\b|^cppcheck\b/,
  failures: { loadError: /undefined reference to|^\S+\.(c|cc|cpp|cxx|h|hpp):\d+:\d+: (fatal )?error: / },
  environment,
  detection,
  runners: /\b(ctest|cmake)\b/,
  formats: [ctest, automake],
  locator,
  narrow,
};
