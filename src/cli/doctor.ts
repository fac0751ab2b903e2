import { filesOf } from '../policy/layers.ts';
import { Failure } from '../record/failure.ts';
import { type Diagnosis, doctor, forSharing } from '../api/machine.ts';
import { EXIT } from './exit-status.ts';
import { ASSETS, withApi } from './host.ts';
import { connectionFor } from './models.ts';
import { filesText } from './render/permissions.ts';
import { table } from './render/table.ts';
import { answer } from './terminal.ts';

const fine = (name: string, detail: string, fix: string | null = null): Diagnosis => ({ name, ok: true, detail, fix });

/** It only reads the variables: a request could cost money. */
async function examineModel(): Promise<Diagnosis> {
  try {
    return fine('Model', `The ${(await connectionFor()).provider} provider is set up. countersign models tries it.`);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    if (error.code === 'no-key') return fine('Model', 'None is set up.', error.message.replace(/^[^.]*\. /, ''));
    return { name: 'Model', ok: false, detail: error.message, fix: null };
  }
}

async function examineRepository(): Promise<Diagnosis[]> {
  try {
    const { policy, checks, source, consent } = await withApi((api) => api.rules());
    const commands = checks.map(({ run }) => run).join('; ');
    return [
      fine('Policy', filesText(filesOf(policy)), consent && 'It needs your consent: see countersign policy check.'),
      commands
        ? fine(
            'Checks',
            `${{ policy: 'From the policy', local: 'Kept for this checkout', detected: 'Detected' }[source]}: ${commands}`,
          )
        : fine(
            'Checks',
            'None is detected, so no verdict can be clear.',
            'Add --check "COMMAND", or put one in the policy.',
          ),
    ];
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    // The machine can be examined from any folder, and a missing git has its own row.
    if (error.code === 'no-repository' || error.code === 'no-git') return [];
    return [{ name: 'Repository', ok: false, detail: error.message, fix: null }];
  }
}

export async function examine(): Promise<void> {
  const checks = [
    ...(await doctor(ASSETS)),
    ...(await forSharing([await examineModel(), ...(await examineRepository())])),
  ];
  const ok = checks.every((check) => check.ok);
  const rows = checks.map((check) => [
    check.ok ? (check.fix ? 'note' : 'ok') : 'FAILED',
    check.name,
    `${check.detail} ${check.fix?.split('\n')[0] ?? ''}`,
  ]);
  // Commands stand on lines of their own, to be copied.
  const commands = checks.flatMap(({ fix }) => fix?.split('\n').slice(1) ?? []);
  answer({ ok, checks }, [table(rows), commands.join('\n')].filter(Boolean).join('\n\n'));
  if (!ok) process.exitCode = EXIT.usage;
}
