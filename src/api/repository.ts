/** The commands about a checkout as a whole: its rules, its set-up and its state. */
import * as z from 'zod';
import { listBranches } from '../git/branches.ts';
import { Role } from '../record/agent.ts';
import { Remedy } from '../record/remedy.ts';
import { openBundle } from '../supervisor/export/open.ts';
import { allow, forgetLocal, keepCommand } from '../supervisor/local/edit.ts';
import { readLocal } from '../supervisor/local/store.ts';
import { Grants } from '../supervisor/rules/grants.ts';
import {
  createPolicy,
  explain,
  lensesOnOffer,
  permissionsFor,
  rulesInForce,
} from '../supervisor/rules/policy-queries.ts';
import { cleanUpTasks } from '../supervisor/tasks/clean-up.ts';
import { diskUse } from '../workspace/disk/usage.ts';
import { command } from './command.ts';
import { briefs, flag, id, names, text } from './inputs.ts';

const attempt = {
  subject: text,
  brief: briefs.any,
  role: Role.optional(),
  act: z.enum(['run', 'read', 'write', 'reach']).optional(),
};

export const REPOSITORY = {
  openBundle: command('person', { file: text }, (repo, { file }) => openBundle(repo, file)),
  branches: command('anyone', {}, ({ workspace }) => listBranches(workspace.root)),
  rules: command('anyone', {}, (repo) => rulesInForce(repo)),
  permissions: command('anyone', { brief: briefs.any }, (repo, { brief }) => permissionsFor(repo, brief)),
  explain: command('anyone', attempt, (repo, input) => explain(repo, input.subject, input)),
  /** The model lenses that a brief can name. */
  lenses: command('anyone', {}, lensesOnOffer),
  createPolicy: command('person', {}, createPolicy),
  trustPolicy: command('person', { hash: text }, ({ workspace }, { hash }) =>
    new Grants(workspace, 'policies').add(hash),
  ),
  /** Takes back the consent to policies and every "always" in this workspace. Gives the latter. */
  forgetGrants: command('person', {}, async ({ workspace }) => {
    await new Grants(workspace, 'policies').forget();
    return new Grants(workspace, 'approvals').forget();
  }),
  localSetup: command('reading', {}, ({ workspace }) => readLocal(workspace)),
  /** Lets this checkout's checks have these from now on, unless the policy refuses one. `id` is the task that lacks them. */
  allow: command('person', { remedies: z.array(Remedy), id: id.optional() }, (repo, input) =>
    allow(repo, input.remedies, input.id),
  ),
  keepCommand: command('person', { kind: z.enum(['check', 'setup']), command: text, add: flag }, (repo, input) =>
    keepCommand(repo, input.kind, input.command, input),
  ),
  forgetLocal: command('person', { names }, (repo, input) => forgetLocal(repo, input.names)),
  diskUse: command('reading', {}, ({ workspace }) => diskUse(workspace)),
  cleanUp: command('person', {}, cleanUpTasks),
};
