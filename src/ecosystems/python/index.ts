import type { Ecosystem } from '../ecosystem.ts';
import { code } from './code.ts';
import { detection } from './detect.ts';
import { python as dialect } from './dialect.ts';
import { environment } from './environment/index.ts';
import { hook } from './hook.ts';
import { imports } from './imports.ts';
import { narrow } from './narrow.ts';
import { registry } from './packages/index.ts';
import { pytest } from './reports/pytest.ts';
import { unittest } from './reports/unittest.ts';
import { tests } from './tests.ts';
import { modules } from './modules.ts';
import { syntaxError } from './syntax-error.ts';
import { quote } from '../../record/text.ts';

export const python: Ecosystem = {
  id: 'python',
  sources: /\.py$/,
  tests,
  grammars: [
    {
      language: 'python',
      endings: /\.pyw?$/i,
      interpreter: /[/\s](?:(?:python|pypy)[\d.]*|uv run)(?:\s|$)/,
      dialect,
      imports,
      code,
      modules,
      syntaxError,
    },
  ],
  registry,
  unreadManifests: /Pipfile\.lock|pdm\.lock|pylock\.toml|environment\.ya?ml/,
  analyzers: /^(ruff|mypy|pyright|flake8|black|isort|bandit)\b/,
  failures: {
    loadError: /^\W*(E +)?(ModuleNotFoundError|ImportError)\b|No module named/,
    missingPackage: /No module named '(\w+)/,
  },
  tooling: {
    hooks: /setup\.py|(site|user)customize\.py|[^/]+\.pth/,
    settings: /pip\.(conf|ini)|uv\.toml|[\w.-]*requirements[\w./-]*\.(txt|in)|pyproject\.toml|Pipfile/,
  },
  environment,
  detection,
  runners: /\b(py\.?test|python[\d.]*|unittest|tox|nox|django-admin|coverage run|\w+\.py)\b/,
  snippet: { names: ['snippet.py'], command: (path) => `python3 ${quote(`./${path}`)}` },
  hook,
  formats: [pytest, unittest],
  narrow,
};
