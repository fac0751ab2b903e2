import { join } from 'node:path';
import { quote } from '../../../record/text.ts';
import type { Installer } from '../../environment.ts';
import { PROGRAMS } from './virtualenv.ts';
import { isWindows } from '../../../base/platform.ts';

export const installer: Installer = {
  declared(path, text) {
    const lines = text.replaceAll('\r\n', '\n');
    if (path.endsWith('pyproject.toml')) {
      const tables = lines.split(/^(?=\[)/m).filter((table) => /^\[.*(dependenc|sources)/.test(table));
      return JSON.stringify([tables, /^dependencies\s*=\s*\[(?:"[^"]*"|'[^']*'|#.*\n|[^\]"'#])*\]/m.exec(lines)?.[0]]);
    }
    return /setup\.(py|cfg)$/.test(path)
      ? JSON.stringify(lines.match(/\b\w+_requires?\s*=\s*(\[[^\]]*\]|(\n[ \t]+.+)+)/g))
      : lines;
  },
  standsAlone: () => true,
  hasMembers: (_, __, has) => has('uv.lock'),
  command(_, __, manifests) {
    if (manifests.includes('uv.lock')) return 'uv sync';
    if (manifests.includes('poetry.lock')) return '(poetry check --lock || poetry lock) && poetry install';
    const lists = manifests.filter((name) => name.startsWith('requirements')).map((name) => `-r ${quote(name)}`);
    const isPackage = manifests.includes('pyproject.toml') || manifests.includes('setup.py');
    if (lists.length === 0 && !isPackage) return undefined;
    // Test runners are often installed beside a project without being declared in it.
    const create = `${isWindows() ? 'python' : 'python3'} -m venv --system-site-packages .venv`;
    return `${create} && .venv/${PROGRAMS}/python -m pip install ${lists.join(' ') || '-e .'}`;
  },
  stores: (temp) => ({ POETRY_CACHE_DIR: join(temp, 'poetry'), POETRY_VIRTUALENVS_IN_PROJECT: 'true' }),
  registries: {
    usual: ['pypi.org', 'files.pythonhosted.org'],
    variables: /^(PIP_(EXTRA_)?INDEX_URL|UV_DEFAULT_INDEX)$/,
    files: ['.config/pip/pip.conf', '.pip/pip.conf', '.config/uv/uv.toml'],
  },
};
