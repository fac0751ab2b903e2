import { checkConnection, hostOf } from '../models/connection.ts';
import { filesOf } from '../policy/layers.ts';
import { Failure, messageOf } from '../record/failure.ts';
import type { Provider } from '../record/model-choice.ts';
import { type Diagnosis, doctor, forSharing } from '../api/machine.ts';
import { diagnosisLabel } from '../task/views/diagnosis.ts';
import { EXIT } from './exit-status.ts';
import { ASSETS, withApi } from './host.ts';
import { connectionFor } from './models.ts';
import { filesText } from './render/permissions.ts';
import { table } from './render/table.ts';
import { answer } from './terminal.ts';
import { examineHooks } from '../connect/install/report.ts';

const fine = (name: string, detail: string, fix: string | null = null): Diagnosis => ({ name, ok: true, detail, fix });

/** It only reads the variables: a request could cost money. */
async function examineModel(named: Provider | undefined): Promise<Diagnosis> {
  try {
    const { provider, connection } = await connectionFor(named);
    checkConnection(connection, 'https://HOST/PATH');
    const place = connection.region ? `in ${connection.region}` : `at ${hostOf(connection.baseURL)}`;
    const key = connection.keyName ?? (connection.region ? "the cloud's login" : 'no key');
    return fine(
      'Model',
      `The ${provider} provider, ${place}, with ${key}.`,
      connection.region ? 'It was not tried.' : 'It was not tried: countersign models does that.',
    );
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    if (error.code === 'no-key' && !named)
      return fine('Model', 'None is set up.', error.message.replace(/^[^.]*\. /, ''));
    return { name: 'Model', ok: false, detail: error.message, fix: null };
  }
}

async function examineRepository(): Promise<Diagnosis[]> {
  try {
    const [{ policy, checks, source, consent }, hooks] = await withApi((api) =>
      Promise.all([api.rules(), examineHooks(api)]),
    );
    // A command that a person wrote may hold a secret that no pattern knows.
    const commands = checks.map(({ id, run }) => (source === 'detected' ? run : id)).join('; ');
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
      ...hooks,
    ];
  } catch (error) {
    const code = error instanceof Failure ? error.code : undefined;
    // The machine can be examined from any folder, and a missing git has its own row.
    if (code === 'no-git') return [];
    if (code === 'no-repository')
      return [fine('Repository', 'This folder is in none, so no policy or check was read.')];
    return [{ name: 'Repository', ok: false, detail: messageOf(error), fix: null }];
  }
}

export async function examine({ provider }: { provider?: Provider }): Promise<void> {
  const checks = [
    ...(await doctor(ASSETS)),
    ...(await forSharing([await examineModel(provider), ...(await examineRepository())])),
  ];
  const ok = checks.every((check) => check.ok);
  const rows = checks.map((check) => [
    diagnosisLabel(check),
    check.name,
    `${check.detail} ${check.fix?.split('\n')[0] ?? ''}`,
  ]);
  // Commands stand on lines of their own, to be copied.
  const commands = checks.flatMap(({ name, fix }) =>
    fix?.includes('\n') ? fix.replace(/.*/, `For the ${name} row:`) : [],
  );
  answer({ ok, checks }, [table(rows), ...commands].join('\n\n'));
  if (!ok) process.exitCode = EXIT.usage;
}
