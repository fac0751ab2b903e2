import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join, sep } from 'node:path';
import { ROOT, WINDOWS } from './paths.mjs';

/**
 * For `npm install --global GIT_URL`, npm prepares a temporary clone with a second npm. That one inherits `--global`,
 * and so links the clone into the package's place. The package would then be unpacked into the clone, and go with it.
 */
export function unlinkTemporaryClone() {
  const { npm_config_global_prefix: prefix, npm_package_name: name, _PACOTE_NO_PREPARE_: second } = process.env;
  // The second npm still needs its link. The first runs this script again afterwards.
  if (!prefix || !name || second || !ROOT.includes(`${sep}_cacache${sep}tmp${sep}`)) return;
  const place = join(prefix, WINDOWS ? '' : 'lib', 'node_modules', name);
  if (!existsSync(place) || !lstatSync(place).isSymbolicLink() || realpathSync(place) !== realpathSync(ROOT)) return;
  unlinkSync(place);
  mkdirSync(place);
}
