import type { Effect } from '../record/agent.ts';
import { shorten } from '../record/text.ts';
import { partsOf } from './shell/parts.ts';
import { restricts } from './shell/prefixes.ts';
import { type Arg, isKnown, programName } from './shell/words.ts';

/** Every pairing of a program and a verb, as a command prefix. */
const each = (programs: string, verbs: string) =>
  programs.split(', ').flatMap((program) => verbs.split(', ').map((verb) => `${program} ${verb}`));

const PREFIXES: [Effect['kind'], string[]][] = [
  [
    'install',
    [
      ...each('npm, pnpm, yarn, bun', 'install, ci, update, upgrade, uninstall, remove, link'),
      ...each('pip, pipx, uv pip, uv tool, gem, brew, conda, mamba, micromamba, choco, winget', 'install, uninstall'),
      ...each('uv, poetry, pdm, pipenv, bundle, composer', 'add, install, sync, update, remove, require'),
      ...each('apt, apt-get, dnf, yum, apk', 'install, add, upgrade, remove'),
      'cargo install',
      'cargo add',
      'go install',
      'go get',
      'dotnet add',
      'playwright install',
    ],
  ],
  [
    'migration',
    [
      ...each('prisma', 'migrate dev, migrate deploy, migrate reset, db push, db seed'),
      ...each('alembic, flask db', 'upgrade, downgrade'),
      ...each('rails, rake, sequelize, sequelize-cli', 'db:migrate, db:rollback, db:reset, db:drop, db:seed'),
      ...each('knex', 'migrate:latest, migrate:up, migrate:down, migrate:rollback'),
      ...each('typeorm', 'migration:run, migration:revert, schema:sync'),
      ...each('python manage.py, manage.py, django-admin, flyway, drizzle-kit, php artisan', 'migrate'),
      ...each('dbmate, goose, migrate', 'up, down'),
      'drizzle-kit push',
      'liquibase update',
      'diesel migration run',
      'sqlx migrate run',
      'mix ecto.migrate',
    ],
  ],
  [
    'network',
    [
      'curl',
      'wget',
      'ssh',
      'scp',
      'sftp',
      'nc',
      'ftp',
      'gh',
      'aws',
      'gcloud',
      'az',
      'kubectl',
      'twine upload',
      ...each('git', 'push, fetch, pull, clone, ls-remote'),
      ...each('npm, pnpm, yarn, cargo, poetry, uv', 'publish'),
      ...each('docker', 'push, pull'),
      ...each('terraform', 'apply, destroy'),
    ],
  ],
  ['service', [...each('docker, podman', 'run, start, compose up'), 'docker-compose up', 'systemctl start']],
];

const CHANGES_NOTHING = /^(?:--(?:help|version|dry-run)|https?:\/\/(?:localhost|127\.0\.0\.1|\[::1\])(?:[:/].*)?)$/;
const SCRIPT_RUNNER = /^(?:npm|pnpm|yarn|bun|make|just|task)$/;

function kindOf(words: Arg[]): Effect['kind'] | undefined {
  const [name, ...args] = words;
  if (!isKnown(name) || args.some((arg) => isKnown(arg) && CHANGES_NOTHING.test(arg))) return undefined;
  if (programName(name) === 'yarn' && args.length === 0) return 'install';
  const script = args[0] === 'run' ? args[1] : args[0];
  if (SCRIPT_RUNNER.test(programName(name)) && isKnown(script) && /^(?:db[:-])?migrate\b/.test(script))
    return 'migration';
  return PREFIXES.find(([, prefixes]) => prefixes.some((prefix) => restricts(prefix, words) === 'yes'))?.[0];
}

/** The installs, migrations and network calls that a command line shows. What a script does inside is not seen. */
export function effectsOf(command: string): Effect[] {
  const effects = new Map<string, Effect>();
  for (const part of partsOf(command)) {
    const kind = part.kind === 'run' ? kindOf(part.words) : /\/dev\/(?:tcp|udp)\//.test(part.text) && 'network';
    if (kind) effects.set(part.text, { kind, detail: shorten(part.text, 300) });
  }
  return [...effects.values()];
}
