import type { Command } from 'commander';
import type { PlanEdit } from '../../record/audit.ts';
import { Failure } from '../../record/failure.ts';
import { runRound } from '../follow.ts';
import { withApi } from '../host.ts';
import { between, repeatable } from '../options.ts';
import { auditedFilesText, planText } from '../render/audit.ts';
import { answer } from '../terminal.ts';
import { briefOf, type BriefOptions, withReviewOptions } from './start.ts';

interface AuditOptions extends BriefOptions {
  goal?: string;
  team?: number;
  explorers?: number;
  lease?: number;
  fresh?: boolean;
}

type EditOptions = Partial<Record<'add' | 'remove' | 'drop' | 'skip', string[]>> & { explorers?: number };

function lensFiles(text: string): { lens: string; pattern: string } {
  const [, lens, pattern] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (lens && pattern) return { lens, pattern };
  throw new Failure('usage', 'bad-plan-edit', `"${text}" is not LENS=GLOB, such as runtime=src/jobs.`);
}

export function addAuditCommands(program: Command): void {
  const audit = program
    .command('audit')
    .description('audit existing code with a team of lenses')
    .addOption(repeatable('--scope <glob>', 'what to audit, by gitignore rules from the repository root'));
  withReviewOptions(audit)
    .option('--goal <text>', 'what the audit is for')
    .option('--approve-plan', "approve the specialists' plan unseen")
    .option('--team <number>', 'how many agents work at once (default: 3)', between(1, 16))
    .option('--explorers <number>', 'how many agents follow leads (default: 2)', between(0, 8))
    .option('--lease <seconds>', 'how long a silent agent keeps its work (default: 600)', between(1, 86_400))
    .option('--fresh', 'read everything, whatever an earlier audit read')
    .action((options: AuditOptions) => {
      const { goal, team, explorers, lease: leaseSeconds, fresh } = options;
      const brief = { ...briefOf(options), goal, audit: { team, explorers, leaseSeconds, fresh } };
      return runRound(options, (api) => api.audit({ brief }));
    });

  program
    .command('plan <id>')
    .description("show an audit's plan, or edit it before it is approved")
    .addOption(repeatable('--add <lens=glob>', 'have a specialist read these files'))
    .addOption(repeatable('--remove <lens=glob>', "take files out of a specialist's plan"))
    .addOption(repeatable('--drop <lens>', 'leave a specialist out'))
    .addOption(repeatable('--skip <glob>', 'have nobody read these files, which leaves a gap'))
    .option('--explorers <number>', 'how many agents follow leads', between(0, 8))
    .action((id: string, options: EditOptions) =>
      withApi(async (api) => {
        const edit: PlanEdit = { ...options, add: options.add?.map(lensFiles), remove: options.remove?.map(lensFiles) };
        const task = Object.keys(options).length ? await api.editPlan({ id, ...edit }) : await api.show({ id });
        if (!task.audit?.plan)
          throw new Failure('refused', 'no-plan', `Task ${task.id} has no plan. Only an audit with a model makes one.`);
        answer(task, planText(task, Infinity));
      }),
    );

  program
    .command('coverage <id>')
    .description("list an audit's files: what the map knows of each, and who read it")
    .action((id: string) =>
      withApi(async (api) => {
        const files = await api.auditedFiles({ id });
        answer(files, auditedFilesText(files));
      }),
    );
}
