import { isProgram, which } from '../setup/paths.mjs';

const MAC_CODE = '/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code';

/** In WSL, `code` opens a Windows program that cannot load an extension from this folder. */
export const hasDesktop = () =>
  process.platform !== 'linux' ||
  (Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY) && !process.env.WSL_DISTRO_NAME);

/** The `code` of a remote terminal is only a messenger to an editor elsewhere. */
export function findDesktopCode() {
  if (!hasDesktop()) return undefined;
  return [which('code', 'code-insiders'), MAC_CODE].find(
    (file) => file && isProgram(file) && !file.includes('remote-cli'),
  );
}
