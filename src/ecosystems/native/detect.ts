import { existsSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { namesIn } from '../../base/files.ts';
import { lineOf, optionsOf, shellWord } from '../commands/steps.ts';
import type { Detected, Detection, Folder } from '../detection.ts';
import { isWindows } from '../../base/platform.ts';

const MOST_READ = 50;
const TEST_OPTION =
  /^\s*(?:cmake_dependent_)?option\s*\(\s*((?:\w*_)?(?:BUILD_?|ENABLE_|WITH_|UNIT_?)?TEST(?:S|ING)?)\s/gim;

export const detection: Detection = { manifests: ['CMakeLists.txt', 'configure.ac'], detect };

async function detect(folder: Folder): Promise<Detected[]> {
  const { files, read, root, path } = folder;
  const says = async (name: RegExp, content: RegExp) =>
    (
      await Promise.all(
        files
          .filter((file) => name.test(file))
          .toSorted((a, b) => a.length - b.length)
          .slice(0, MOST_READ)
          .map(read),
      )
    ).some((text) => content.test(text));
  const project = root && join(root, path);
  const hasCtest =
    /^\s*project\s*\(/im.test(await read('CMakeLists.txt')) &&
    (await says(/(^|\/)CMakeLists\.txt$|\.cmake$/, /^\s*(enable_testing\s*\(|include\s*\(\s*CTest\b)/im));
  const hasAutomake = files.includes('configure.ac') && (await says(/(^|\/)Makefile\.am$/, /^TESTS\s*\+?=/m));
  const built = project && hasCtest ? buildFolders(project, 'CTestTestfile.cmake')[0] : undefined;
  const configured = project && hasAutomake ? buildFolders(project, 'config.status')[0] : undefined;

  if (hasCtest && (built !== undefined || configured === undefined)) {
    // A project may have a Makefile too, with fewer tests. Objects beside the sources show that the owner uses it.
    const usesMakefile =
      project && ['', 'src'].some((one) => namesIn(project, one).some((name) => name.endsWith('.o')));
    const build = shellWord(built ?? (files.some((file) => /^build(\/|$)/i.test(file)) ? 'build-tests' : 'build'));
    const run = [
      [`cmake -S . -B ${build}`, ...(built === undefined ? await testOptions(folder) : [])].join(' '),
      `cmake --build ${build} --parallel ${availableParallelism()}`,
      `ctest --test-dir ${build} --verbose${isWindows() ? ' -C Debug' : ''}`,
    ].join(' && ');
    return [
      {
        id: 'ctest',
        run,
        ...(built === undefined
          ? { basis: usesMakefile ? 'guessed' : 'standard' }
          : { basis: 'declared', installed: true }),
      },
    ];
  }
  if (!hasAutomake) return [];
  // The generated files of an ignored build may be out of date, or not there at all.
  const configure = files.includes('configure') ? './configure' : 'autoreconf --install && ./configure';
  const run = `{ test -f Makefile || { ${configure}; }; } && make --keep-going check VERBOSE=1`;
  return [{ id: 'make-check', run, basis: 'declared', installed: configured === undefined ? undefined : true }];
}

/** The folders of the checkout, up to three deep, that hold this file. The latest build is first. */
function buildFolders(project: string, marker: string): string[] {
  const inside = (folder: string) => namesIn(project, folder, ['EACCES']).map((name) => `${folder}/${name}`);
  const top = namesIn(project);
  const nested = top.filter((name) => /^[._]?(builds?|out)$/i.test(name)).flatMap(inside);
  const isBuild = (folder: string) =>
    existsSync(join(project, folder, marker)) &&
    ['CMakeCache.txt', 'Makefile'].some((one) => existsSync(join(project, folder, one)));
  const found = ['.', ...top, ...nested, ...nested.filter((one) => one.endsWith('/build')).flatMap(inside)].filter(
    isBuild,
  );
  // The folders of a build's own subdirectories hold the file too.
  const outermost = found.filter(
    (one) => !found.some((other) => other !== one && (other === '.' || one.startsWith(`${other}/`))),
  );
  const timeOf = (folder: string) => statSync(join(project, folder, marker)).mtimeMs;
  return outermost.toSorted((a, b) => timeOf(b) - timeOf(a));
}

/** Many a project builds its tests only when asked. */
async function testOptions({ read, witnesses }: Folder): Promise<string[]> {
  const declared = [...(await read('CMakeLists.txt')).matchAll(TEST_OPTION)]
    .map(([, name]) => name!)
    .filter((name) => !/NO_|DISABLE|SKIP|FUZZ|PERF|CUDA|INSTALL|SYSTEM|VALGRIND|INTEGRATION/i.test(name));
  const inCi = witnesses
    .filter((step) => lineOf(step).startsWith('cmake '))
    .flatMap((step) => optionsOf(step, /^-D\w*(BUILD|ENABLE)_TEST(S|ING)?(:BOOL)?$/i))
    .filter((option) => /=(on|1|true|yes)$/i.test(option))
    .map((option) => /^-D(\w+)/.exec(option)![1]!);
  return [...new Set([...declared, ...inCi])].map((name) => `-D${name}=ON`);
}
