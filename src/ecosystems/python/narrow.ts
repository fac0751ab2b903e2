import type { Narrowing, NarrowingRequest } from '../selection.ts';
import { pathsIn } from '../tree-files.ts';

const HOOKED =
  /(^|[ /])(py\.?test|unittest|(django(-admin)?|manage\.py) test|run_?tests\.py|test\w*\.py|\w+\.(run)?tests?)( |$)/;

export async function narrow({ tree, programs, selected }: NarrowingRequest): Promise<Narrowing | undefined> {
  if (!programs.some((program) => HOOKED.test(program))) return undefined;
  // pytest gives an inherited test the file of its base class, and then the module that runs it leads its titles.
  const paths = await pathsIn(tree, /\.py$/);
  const inheritors = selected.flatMap(({ titles }) => {
    const module = `/${titles[0]?.split('.').slice(0, -1).join('/')}.py`;
    return paths.filter((path) => `/${path}`.endsWith(module)).map((file) => ({ file, titles }));
  });
  return { hooked: [...selected, ...inheritors] };
}
