import type { Command } from 'commander';
import { Failure } from '../record/failure.ts';

/** The commands in the order and the groups of the help, each with its examples. An example omits the command's name. */
const GROUPS: Record<string, Record<string, string[]>> = {
  'Start work:': {
    run: [
      '"Totals are off by a cent" --scope "src/**" --scope "test/**"',
      '"Rename lineTotal" --agent-command "sed -i s/lineTotal/costOf/g src/*.js test/*.js" --no-model',
    ],
    review: ['--no-model', '--base main --head feature --check "npm test"', '--turn k3f9 --reviewer-agent claude'],
    audit: ['--scope "src/api/**"', '--no-model'],
  },
  'Read:': {
    list: ['', '--json'],
    show: ['k3f9', 'k3f9 e4 --from 120'],
    diff: ['k3f9', 'k3f9 --since-last'],
    coverage: ['k3f9'],
    log: ['k3f9', '--verify'],
    overview: ['--overridden --since 2026-01-01', '--person ada --verdict blocked', '--jsonl'],
  },
  'Decide:': {
    accept: ['k3f9', 'k3f9 --hunk 9be1c07a', 'k3f9 --override "The old test was wrong"'],
    reject: ['k3f9 --reason "It hides the symptom"'],
    rollback: ['k3f9', 'k3f9 --file src/cart.js'],
    select: ['k3f9 --leave-out --hunk 9be1c07a', 'k3f9'],
    choose: ['k3f9 1'],
    reopen: ['k3f9'],
    dismiss: ['k3f9 f1 f2 "The caller validates it"'],
    confirm: ['k3f9 f1'],
    incident: ['k3f9 "It reached an unknown host"'],
  },
  'Go on:': {
    'send-back': ['k3f9 f1 f2 --add-tests', 'k3f9 --note "Keep the old signature"'],
    comment: ['k3f9 "Round once, at the end" --at src/cart.js:12'],
    withdraw: ['k3f9 c31'],
    'add-test': ['k3f9', 'k3f9 f1'],
    ask: ['k3f9 f1 "Which caller passes a negative?"'],
    attest: ['k3f9 "Staging run" --file staging.log'],
    retry: ['k3f9', 'k3f9 correctness'],
    resume: ['k3f9 --budget usd=4'],
    redo: ['k3f9'],
    recheck: ['k3f9', 'k3f9 --merged'],
    allow: ['k3f9 --file .env.test', '--variable DATABASE_URL --port 5432'],
    'mark-known': ['k3f9 --reason "They need the staging server"', 'k3f9 "fetches rates" --reason "The API is gone"'],
  },
  'Steer a running task:': {
    note: ['k3f9 "Leave the migrations alone"'],
    answer: ['k3f9 once', 'k3f9 deny "Use the installed version"'],
    plan: ['k3f9', 'k3f9 --skip "vendor/**"'],
    stop: ['k3f9'],
  },
  'Your own agent:': {
    connect: ['claude', 'codex --dry-run', 'claude --remove'],
    'end-turn': [''],
    hook: ['stop --host claude'],
    mcp: [''],
  },
  'Share:': {
    export: ['k3f9 --format markdown', 'k3f9 --format bundle --output review.countersign'],
    open: ['review.countersign'],
    rerun: ['k3f9 --check "npm test"'],
  },
  'Set up:': {
    sample: ['shop'],
    doctor: [''],
    policy: ['create', 'check', 'explain "npm install && npm test"'],
    local: ['', 'check "make unit"', 'setup "npm run generate"', 'forget .env.test'],
    models: ['--provider anthropic'],
    lenses: [''],
    disk: ['--clean'],
  },
};

/** All that the help shows, unless it is asked for more. */
const DAILY = ['run', 'review', 'connect', 'list', 'show', 'diff', 'accept', 'send-back', 'reject', 'rollback'];

const EPILOGUE = `
Examples:
  countersign run "Totals are off by a cent" --scope "src/**" --scope "test/**"
  countersign review --base main --no-model
  countersign show k3f9 && countersign accept k3f9

A task's id can be cut to any unique start. countersign help COMMAND shows its options and examples,
and countersign help --all lists every command.
Exit status: 0 done or clear, 1 blocked, conflict or refused, 2 bad usage or configuration, 3 incomplete.`;

/** Call it once every command has been added. */
export function arrangeHelp(root: Command): void {
  const unplaced = new Map(root.commands.map((command) => [command.name(), command]));
  const placed: Command[] = [];
  for (const [heading, examplesOf] of Object.entries(GROUPS)) {
    for (const [name, examples] of Object.entries(examplesOf)) {
      const lines = examples.map((words) => `  countersign ${name} ${words}`.trimEnd());
      placed.push(
        unplaced
          .get(name)!
          .helpGroup(heading)
          .addHelpText('after', `\nExamples:\n${lines.join('\n')}`),
      );
      unplaced.delete(name);
    }
  }
  // Commander lists groups in the order in which it finds their commands.
  Object.assign(root, { commands: [...placed, ...unplaced.values()] });
  root.addHelpText('after', EPILOGUE).helpCommand(false);
  const settings = root.configureHelp();
  const daily = DAILY.map((name) => placed.find((command) => command.name() === name)!);
  root.configureHelp({ ...settings, visibleCommands: () => daily });
  root
    .command('help [command]')
    .helpGroup('Set up:')
    .description("show a command's options and examples")
    .option('--all', 'list every command')
    .action((name: string | undefined, { all }: { all?: true }) => {
      const command = placed.find((one) => [one.name(), ...one.aliases()].includes(name ?? ''));
      if (name !== undefined && !command)
        throw new Failure('usage', 'bad-usage', `There is no command "${name}". See countersign help --all.`);
      if (all) root.configureHelp(settings);
      (command ?? root).outputHelp();
    });
}
