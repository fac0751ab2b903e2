import { type Registry, semverAllows } from '../../packages/registry.ts';

const REQUIREMENTS = /(?:[\w.]+[-_])*(?:requirements|constraints)(?:[-_.][\w.-]*|\/[^/]+)?\.(?:txt|in)/;

/** Widely used distributions whose module cannot be derived from their name. */
const PYTHON_MODULES = new Map([
  ['attrs', 'attr'],
  ['beautifulsoup4', 'bs4'],
  ['djangorestframework', 'rest_framework'],
  ['grpcio', 'grpc'],
  ['opencv-python', 'cv2'],
  ['pillow', 'pil'],
  ['protobuf', 'google.protobuf'],
  ['scikit-image', 'skimage'],
  ['scikit-learn', 'sklearn'],
]);

export const registry: Registry = {
  id: 'pypi',
  hosts: ['pypi.org'],
  manifests: [
    { name: /pyproject\.toml|Pipfile/, load: () => import('./pyproject.ts') },
    { name: /setup\.(?:py|cfg)/, load: () => import('./setuptools.ts') },
    { name: REQUIREMENTS, load: () => import('./requirements.ts') },
  ],
  lockfiles: [
    { name: /uv\.lock/, load: () => import('./uv.ts') },
    { name: /poetry\.lock/, load: () => import('./poetry.ts') },
    { name: REQUIREMENTS, load: () => import('./pip.ts') },
  ],
  imports: {
    files: /\.pyi?$/,
    statement: /^[ \t]*(?:from +([\w.]+) +import\b|import +([\w., ]+))|(?:import_module|importorskip)\(['"]([\w.]+)/gm,
    separator: '.',
    modules: (name) =>
      [
        name,
        name.replace(/^(python-|py-?|django-)|-(python|py|binary)$/g, ''),
        PYTHON_MODULES.get(name) ?? name,
      ].flatMap((module) => [module.replaceAll('-', '_'), module.replaceAll('-', '.')]),
    anywhere: true,
    caveat: 'A Python package may be imported under another name.',
  },
  async allows(range, version) {
    // Poetry's caret and tilde are npm's.
    if (/^(\^|~(?!=))/.test(range)) return semverAllows(range, version);
    const pep440 = await import('@renovatebot/pep440');
    const specifier = range.replace(/^(?=\d)/, '==');
    if (!pep440.valid(version) || !pep440.validRange(specifier)) return true;
    return pep440.satisfies(version, specifier, { prereleases: true });
  },
};
