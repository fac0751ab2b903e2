import { posix } from 'node:path';
import { childOf, parentOf, statOf } from '../../base/files.ts';
import { quote } from '../../record/text.ts';
import type { Environment } from '../environment.ts';
import { captures, isProse, ownerOf, projectsOf } from '../projects.ts';

const MAKEFILE = /(^|\/)(GNUm|[Mm])akefile$/;
const AUTOTOOLS =
  /(^|\/)(Makefile(\.in)?|configure|config\.(h|h\.in|status|guess|sub|mak|mk)|aclocal\.m4|libtool|ltmain\.sh|stamp-h\d*|compile|depcomp|install-sh|missing|test-driver|ar-lib|ylwrap|build-aux|m4|\.deps|\w[\w~-]*\.m4)$/;

export const environment: Environment = {
  manifest: /(^|\/)(CMakeLists\.txt|meson\.build|configure\.ac|(GNUm|[Mm])akefile)$/,
  buildFolder(path, disk) {
    if (statOf(disk, `${path}/CMakeCache.txt`)) return { settings: ['CMakeCache.txt'] };
    return statOf(disk, `${path}/meson-info`) ? {} : undefined;
  },
  async recognise(path, project) {
    // Many a Makefile overlooks headers, so its objects are always made again.
    if (/\.(o|lo|la|d|gc(da|no|ov)|trs)$|(^|\/)(\.libs|autom4te\.cache|\.dirstamp)$/.test(path))
      return { kind: 'unneeded' };
    if (posix.basename(path) === 'CMakeUserPresets.json') return { kind: 'metadata' };
    if (!project.manifests.some((one) => one.endsWith('configure.ac'))) return undefined;
    return AUTOTOOLS.test(path) || (await project.has(`${path}.in`)) ? { kind: 'metadata' } : undefined;
  },
  async generator(path, { tree, manifests }) {
    const folder = ownerOf(parentOf(path), projectsOf(MAKEFILE, manifests));
    const file = manifests.find((one) => MAKEFILE.test(one) && parentOf(one) === folder);
    if (folder === undefined || file === undefined) return undefined;
    const targets = captures((await tree.readText(file)) ?? '', /^([^\s#:=][^:=\n]*):(?!=)/gm).flatMap((line) =>
      line.split(/\s+/),
    );
    const own = targets.filter(
      (target) => `${childOf(folder, target)}/`.startsWith(`${path}/`) && !/[$%]/.test(target),
    );
    if (own.length === 0) return undefined;
    return { folder, command: `make -- ${own.map(quote).join(' ')}`, order: 0, isInput: (one) => !isProse(one) };
  },
  localDependencies: (text) => captures(text, /add_subdirectory\s*\(\s*"?(?:\$\{\w+_SOURCE_DIR\}\/)?(\.\.\/[^\s")]+)/g),
};
