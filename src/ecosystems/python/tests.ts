import { matching, type TestConventions } from '../test-conventions.ts';

const PYTEST_SECTIONS = matching('config', /^\[(?:tool[.:])?pytest\b.*\]\s*$(?:(?:\r?\n|\r(?!\n))(?!\[).*)*/gm);

export const tests: TestConventions = {
  names: /^(test_.*|.*_tests?|tests?|conftest)\.py$|\.ambr$/,
  runnable: /^test|[._-](test|spec)\.py$/,
  declaration: /^\s*(?:async )?def (test\w*)/gm,
  config: /^(\.?pytest\.(ini|toml)|run_?tests\.py)$/,
  settings:
    /\.(coveragerc|flake8)|(pytest|tox|mypy)\.ini|setup\.cfg|(pyproject|\.?ruff)\.toml|pyrightconfig\.json|conftest\.py/,
  parts: [[/^(pyproject\.toml|setup\.cfg|tox\.ini)$/, PYTEST_SECTIONS]],
  call: /pytest|py\.test|unittest|nose2|tox|nox|manage\.py test/,
  filters: [[/py\.?test|unittest|tox/, /^-[km]$/]],
};
