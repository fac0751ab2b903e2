# Copy this to .github/workflows/countersign.yml, and set the repository variable COUNTERSIGN_PACKAGE.
name: Countersign

# Never pull_request_target: it would run a fork's code beside your secrets.
on: pull_request

permissions:
  contents: read

concurrency:
  group: countersign-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      actions: read
      contents: read
      security-events: write
    steps:
      - uses: actions/setup-node@v6
        with:
          node-version: 22
          package-manager-cache: false

      # Before the checkout, so that nothing in the pull request decides what is installed.
      - name: Install Countersign and its sandbox
        env:
          PACKAGE: ${{ vars.COUNTERSIGN_PACKAGE }}
        run: |
          sudo apt-get update
          sudo apt-get install --yes bubblewrap socat
          sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
          npm install --prefix "$RUNNER_TEMP/tool" "${PACKAGE:?Set the repository variable COUNTERSIGN_PACKAGE}"
          echo "$RUNNER_TEMP/tool/node_modules/.bin" >> "$GITHUB_PATH"

      - uses: actions/checkout@v6
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0 # The merge base must be in the clone.
          persist-credentials: false

      - name: Check the sandbox
        run: countersign doctor

      # Replace this with what your checks need. It runs outside the sandbox, so let it run no code of the pull request.
      - name: Install dependencies
        if: hashFiles('package-lock.json') != ''
        run: npm ci --ignore-scripts

      # The exit status is the gate: 0 clear, 1 blocked, 2 bad configuration, 3 incomplete.
      - name: Review
        env:
          # Empty for a pull request from a fork, which then gets the checks and the model-free lenses.
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          BASE: ${{ github.event.pull_request.base.sha }}
          GOAL: ${{ github.event.pull_request.title }}
          POLICY_HASH: ${{ vars.COUNTERSIGN_POLICY_HASH }}
        run: |
          flags=(--base "$BASE" --head HEAD --goal="$GOAL" --json)
          [ -n "$ANTHROPIC_API_KEY" ] || flags+=(--no-model)
          [ -z "$POLICY_HASH" ] || flags+=(--trust-policy "$POLICY_HASH")
          countersign review "${flags[@]}" > "$RUNNER_TEMP/task.json"

      - name: Export
        id: export
        if: ${{ !cancelled() }}
        run: |
          id=$(node -p 'require(process.argv[1]).id ?? ""' "$RUNNER_TEMP/task.json")
          if [ -z "$id" ]; then
            cat "$RUNNER_TEMP/task.json"
            exit 1
          fi
          countersign export "$id" --format markdown >> "$GITHUB_STEP_SUMMARY"
          countersign export "$id" --format sarif --output "$RUNNER_TEMP/review.sarif"
          # A change that holds a secret or a hidden file gets no bundle.
          countersign export "$id" --format bundle --output "$RUNNER_TEMP/review.countersign" || echo "No bundle."

      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() && steps.export.outcome == 'success' }}
        with:
          name: countersign
          path: ${{ runner.temp }}/review.*

      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && steps.export.outcome == 'success' }}
        with:
          sarif_file: ${{ runner.temp }}/review.sarif
          ref: refs/pull/${{ github.event.pull_request.number }}/head
          sha: ${{ github.event.pull_request.head.sha }}
          category: countersign
