import { escapeRegExp } from 'es-toolkit';
import type { Narrowing, NarrowingRequest } from '../selection.ts';

/** Only the build knows which tests a source file goes into, so CTest is narrowed to tests that a run has named. */
export function narrow({ programs, selected }: NarrowingRequest): Narrowing | undefined {
  const call = programs.find((program) => /^ctest( |$)/.test(program));
  if (!call || / (-R|--tests-regex)\b/.test(call) || selected.some(({ titles }) => titles.length === 0))
    return undefined;
  // CMake's regular expressions hold only a few groups.
  const names = new Set(selected.map(({ titles }) => `^${escapeRegExp(titles[0]!)}$`));
  return { rewrite: { program: 'ctest', add: ['--tests-regex', [...names].join('|')] } };
}
