import { delimiter } from 'node:path';
import { quote } from '../../record/text.ts';
import type { Hook, HookContext } from '../reports/hook.ts';
import { PROBE_VARIABLE } from '../syntax/code.ts';
import pytest from './hooks/countersign_pytest.py';
import runner from './hooks/countersign_runner.py';
import unittest from './hooks/countersign_unittest.py';
import sitecustomize from './hooks/sitecustomize.py';

export function hook({ folder, reports, current }: HookContext): Hook {
  // These work where the hook is dropped, too. Only the xunit1 family names each test's file.
  const options = `${JSON.stringify(`--junitxml=${reports}-pytest-last`)} -o junit_family=xunit1 --continue-on-collection-errors --maxfail=0`;
  // Commands such as `PYTHONPATH=src python3 -m unittest` drop the hook.
  const shim = `hook=${quote(folder)}
case "$COUNTERSIGN_RUNNER:$PYTHONPATH:" in 1:* | *:"$hook":*) ;; *) export PYTHONPATH="$hook\${PYTHONPATH:+:$PYTHONPATH}" ;; esac`;
  return {
    files: {
      'sitecustomize.py': sitecustomize,
      'countersign_runner.py': runner,
      'countersign_pytest.py': pytest,
      'countersign_unittest.py': unittest,
    },
    env: {
      PYTEST_ADDOPTS: `${current.PYTEST_ADDOPTS ?? ''} ${options}`.trim(),
      PYTHONPATH: [folder, current.PYTHONPATH].filter(Boolean).join(delimiter),
      TOX_TESTENV_PASSENV: `PYTEST_ADDOPTS PYTHONPATH ${PROBE_VARIABLE}`,
    },
    shims: { python: shim, python3: shim, pytest: shim, coverage: shim },
  };
}
