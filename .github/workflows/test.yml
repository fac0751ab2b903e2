name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - name: Keep line endings as they are committed
        run: git config --global core.autocrlf false

      - uses: actions/checkout@v6
        with:
          persist-credentials: false

      - uses: actions/setup-node@v6
        with:
          node-version: 22

      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none

      - name: Allow the sandbox, and give VS Code a display
        if: runner.os == 'Linux'
        run: |
          sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
          Xvfb :99 -screen 0 1600x1000x24 &
          echo DISPLAY=:99 >> "$GITHUB_ENV"

      - run: npm test -- format types lint layers build unit

      # Windows has no sandbox, which fails that row. The trial task must pass everywhere.
      - name: Doctor
        if: ${{ !cancelled() }}
        run: |
          node dist/cli.js doctor --json > "$RUNNER_TEMP/doctor.json" || true
          cat "$RUNNER_TEMP/doctor.json"
          jq --exit-status '.checks[] | select(.name == "Task") | .ok' "$RUNNER_TEMP/doctor.json"

      - if: ${{ !cancelled() }}
        run: npm test -- integration slow panel

      # With a desktop, these download VS Code through @vscode/test-electron.
      - name: The extension, in desktop VS Code
        if: ${{ !cancelled() }}
        run: npm test -- host

      - name: The packaged extension, in code-server
        if: ${{ !cancelled() && runner.os == 'Linux' }}
        run: npm test -- browser
