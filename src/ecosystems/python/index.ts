import type { Ecosystem } from '../ecosystem.ts';
import { detection } from './detect.ts';
import { environment } from './environment/index.ts';
import { hook } from './hook.ts';
import { narrow } from './narrow.ts';
import { pytest } from './reports/pytest.ts';
import { unittest } from './reports/unittest.ts';

export const python: Ecosystem = {
  id: 'python',
  sources: /\.py$/,
  environment,
  detection,
  runners: /\b(py\.?test|python[\d.]*|unittest|tox|nox|django-admin|coverage run|\w+\.py)\b/,
  hook,
  formats: [pytest, unittest],
  narrow,
};
