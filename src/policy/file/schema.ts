import * as z from 'zod';
import { Permission } from '../../record/agent.ts';
import { Budget } from '../../record/budget.ts';
import { Check } from '../../record/check.ts';
import { patternMistake } from '../patterns.ts';
import { ruleWords } from '../shell/prefixes.ts';

export const POLICY_VERSION = 1;

export const BUILT_IN_LENSES = [
  'checks',
  'scope',
  'gaming',
  'test-integrity',
  'breakage',
  'secrets',
  'dependencies',
  'permissions',
  'trust-boundary',
  'correctness',
  'data-flow',
  'auth-crypto',
  'runtime',
  'supply-chain',
  'tests',
];

/** A string for which `mistake` finds nothing to say. */
function text(mistake: (value: string) => string | undefined) {
  return z.string().superRefine((value, context) => {
    const message = mistake(value);
    if (message) context.addIssue({ code: 'custom', message });
  });
}

function commandMistake(rule: string): string | undefined {
  if (ruleWords(rule)) return undefined;
  return `${JSON.stringify(rule)} is not the first words of one command. Write words such as "git push", without wildcards, $, chains or redirections: any further arguments match by themselves`;
}

function restrictionMistake(rule: string): string | undefined {
  if (!/^\s*\w+=/.test(rule)) return commandMistake(rule);
  return `${JSON.stringify(rule)} begins with a variable. Name the command alone, or restrict the variable as "export NAME"`;
}

function hostMistake(host: string): string | undefined {
  if (/^(?:\*\.(?=.*\.))?[\w-]+(?:\.[\w-]+)*$/.test(host)) return undefined;
  return `${JSON.stringify(host)} is not a host name. Write it as "api.example.com" or "*.example.com", without a scheme, port or path`;
}

function insideMistake(path: string): string | undefined {
  if (!/^(?:[\\/~]|[A-Za-z]:)|(?:^|[\\/])\.\.(?:[\\/]|$)/.test(path)) return undefined;
  return `${JSON.stringify(path)} leads out of the repository. Write it from the repository root`;
}

const LENS_NAME = /^[a-z][a-z0-9-]*$/;

/** Editors complete from `examples`. Which custom lenses exist is known only when the file is read. */
const Lens = z
  .string()
  .regex(LENS_NAME, "A lens's name has only small letters, digits and hyphens")
  .meta({ examples: BUILT_IN_LENSES });

const Patterns = z.array(text(patternMistake));
const Hosts = z.array(text(hostMistake));
const AnyHosts = z.array(text((host) => (host === '*' ? undefined : hostMistake(host))));
const Restrictions = z.array(text(restrictionMistake));

const Paths = z.strictObject({
  write: Patterns.optional().describe('Agents may change only what matches. Unset: everything.'),
  ask: Patterns.optional().describe('The person is asked before an agent writes what matches.'),
  protect: Patterns.optional().describe('Agents may read what matches, and never change it.'),
  hide: Patterns.optional().describe('Agents may neither read nor change what matches. Adds to the built-in list.'),
});

const Commands = z
  .strictObject({
    allow: z.array(text(commandMistake)).optional().describe('Commands that begin with these words run unasked.'),
    ask: Restrictions.optional().describe('The person is asked first. Wins over allow.'),
    deny: Restrictions.optional().describe('Never run. Wins over ask and allow.'),
    default: Permission.optional().describe('For all other commands. Unset: allow when sandboxed, else ask.'),
  })
  .describe('Shell commands, by their first words. Each part of a chain, pipe or substitution is judged on its own.');

const Network = z
  .strictObject({
    allow: Hosts.optional().describe("Hosts that commands may reach. Needs the user's consent."),
    ask: AnyHosts.optional().describe('Hosts that the person is asked about. Wins over allow.'),
    deny: AnyHosts.optional().describe('Hosts that are never reached. Wins over ask and allow.'),
    default: z.enum(['ask', 'deny']).optional().describe('For all other hosts. Unset: deny.'),
  })
  .describe('Network hosts, as "example.com" or, for its subdomains, "*.example.com".');

const PATHS_HELP = 'Paths, as gitignore patterns from the repository root, without negation.';

/** The rules that can also be given for one role. */
export const Section = z.strictObject({
  paths: Paths.optional().describe(PATHS_HELP),
  commands: Commands.optional(),
  network: Network.optional(),
});
export type Section = z.infer<typeof Section>;

const tool = (does: string) => Permission.optional().describe(`${does} Unset: allow.`);
const ending = (does: string) => z.enum(['allow']).optional().describe(`${does} It cannot be restricted.`);
const READING = { list: tool('List files.'), search: tool('Search files.'), read: tool('Read a file.') };

const ReviewTools = z.strictObject({
  ...READING,
  evidence: tool('Read stored evidence.'),
  reproduce: tool('Have a check, a new test or a snippet run on a copy of the code.'),
  report: ending('Report findings.'),
});

export const TOOLS = {
  implementer: z.strictObject({
    ...READING,
    edit: tool('Replace text in a file.'),
    write: tool('Write a whole file.'),
    delete: tool('Delete a file.'),
    restore: tool('Put a file back as it was.'),
    shell: tool('Run a shell command, or the tests.'),
    escalate: tool('Ask the person.'),
    finish: ending('End the work.'),
  }),
  reviewer: ReviewTools,
  challenger: ReviewTools,
};

const ROLE_HELP = {
  implementer: 'The agent that makes the change.',
  reviewer: 'The model lenses, and the writer of the independent test.',
  challenger: 'The agent that tries to refute findings.',
};

const Checks = z.array(Check).superRefine((checks, context) => {
  for (const [index, check] of checks.entries()) {
    const report = (message: string | false | undefined, ...path: PropertyKey[]) => {
      if (message) context.addIssue({ code: 'custom', message, path: [index, ...path] });
    };
    report(
      checks.findIndex(({ id }) => id === check.id) < index && `Another check has the id "${check.id}". Rename one`,
      'id',
    );
    report(
      check.run !== '' && check.run.trim() === '' && 'The command is empty. Write one, or remove the check',
      'run',
    );
    report(check.targeted?.includes('{files}') === false && 'Put {files} where the test files go', 'targeted');
    report(check.cwd && insideMistake(check.cwd), 'cwd');
    report(check.envFile && insideMistake(check.envFile), 'envFile');
    check.paths?.forEach((pattern, at) => report(patternMistake(pattern), 'paths', at));
  }
});

const Risk = z.strictObject({
  name: z.string().min(1).describe('Shown when a change touches these paths.'),
  paths: Patterns.min(1).describe(PATHS_HELP),
  lenses: z
    .array(Lens)
    .optional()
    .describe('Lenses that must review such a change: built-in, or in .countersign/lenses.'),
  requireProof: z.boolean().optional().describe('Such a change needs a test that fails before it and passes after.'),
});

export const Setup = z.strictObject({
  run: z.string().min(1).describe('The shell command.'),
  inputs: Patterns.default([]).describe('Patterns of the files that its result depends on. Unset: all files.'),
  timeout: z.number().positive().optional().describe('Seconds before the command is ended.'),
});
export type Setup = z.infer<typeof Setup>;

export const PolicyFile = z.strictObject({
  $schema: z.string().optional().describe('For editors. Countersign ignores it.'),
  version: z.literal(POLICY_VERSION).optional().describe('The version of this format.'),
  ...Section.shape,
  paths: Paths.extend({
    reveal: Patterns.optional().describe("Takes what matches off the built-in hidden list. Needs the user's consent."),
  })
    .optional()
    .describe(PATHS_HELP),
  tools: z
    .strictObject({
      implementer: TOOLS.implementer.optional().describe(ROLE_HELP.implementer),
      reviewer: TOOLS.reviewer.optional().describe(ROLE_HELP.reviewer),
      challenger: TOOLS.challenger.optional().describe(ROLE_HELP.challenger),
    })
    .optional()
    .describe('Allow, ask or deny for each tool of each role.'),
  roles: z
    .strictObject({
      implementer: Section.optional().describe(ROLE_HELP.implementer),
      reviewer: Section.optional().describe(ROLE_HELP.reviewer),
      challenger: Section.optional().describe(ROLE_HELP.challenger),
    })
    .optional()
    .describe('Path, command and network rules for one role. They add to those for all roles.'),
  sandbox: z
    .enum(['required', 'preferred'])
    .optional()
    .describe('With "required", no task starts without a sandbox. Unset: preferred.'),
  unixSockets: z
    .boolean()
    .optional()
    .describe('On Linux, false refuses commands even Unix sockets of their own, which tsx needs. Unset: true.'),
  setup: Setup.optional().describe('A command that prepares a fresh copy of the project, such as code generation.'),
  checks: Checks.optional().describe('Commands that the harness runs before and after a change. Unset: detected.'),
  budget: Budget.partial().optional().describe('What one task may spend. A brief cannot ask for more.'),
  budgetExtension: z
    .enum(['allow', 'deny'])
    .optional()
    .describe('Whether a person may raise a task past the budget, once it has run. That is recorded. Unset: allow.'),
  risks: z.array(Risk).optional().describe('Paths that need more review. They add to the built-in risks.'),
  providers: z
    .array(z.enum(['anthropic', 'openai', 'vscode']))
    .optional()
    .describe('The only model providers that may be used. Unset: any.'),
  outsideAgents: z
    .strictObject({
      allow: z
        .array(text(commandMistake))
        .optional()
        .describe('The first words of the only commands allowed. Unset: any.'),
      hosts: Hosts.optional().describe('Hosts that --agent-host may open, besides those of network.allow.'),
      env: z.array(z.string()).optional().describe('The only variables that --agent-env may open. Unset: any.'),
    })
    .optional()
    .describe('Limits on --agent-command, which makes another program the implementer.'),
});
export type PolicyFile = z.infer<typeof PolicyFile>;
