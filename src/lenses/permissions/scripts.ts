import { anyOf, ECOSYSTEMS } from '../../ecosystems/ecosystems.ts';
import { isTestPath } from '../../ecosystems/test-files.ts';
import type { DraftFinding } from '../../record/draft.ts';
import { shorten } from '../../record/text.ts';
import { readPackageScripts } from '../package-scripts.ts';
import { SHELL_LINES } from './shell-lines.ts';
import { lineFindings, type LineRule, onChange, onLines, type Subject, Unreadable, verbOf } from './subject.ts';

const endingIn = (...names: RegExp[]) => new RegExp(`(^|/)(${names.map(({ source }) => source).join('|')})$`);

/** Runs by itself on install, build or commit. */
const AUTOMATIC = endingIn(
  anyOf(({ tooling }) => tooling?.hooks),
  /\.envrc|\.pre-commit-config\.ya?ml|lefthook\.ya?ml|\.(husky|githooks)\/.*/,
);
const BUILD =
  /(^|\/)((GNU)?[Mm]akefile|[Jj]ustfile|Taskfile\.ya?ml|CMakeLists\.txt|configure|Rakefile|(gradle|mvn)w|(gradle|maven)-wrapper\.properties|(build|settings)\.gradle(\.kts)?|\.goreleaser\.ya?ml|(nox|fab)file\.py)$|\.(sh|bash|mk|ps1|bat|cmd)$|(^|\/)(scripts?|bin)\/[\w-]+$|(^|\/)(pre|post)?install\.[cm]?js$/;

const INSTALLER_LINES: LineRule[] = [
  {
    rule: 'registry-changed',
    severity: 'medium',
    pattern:
      /(?:\b(?:registry|npmRegistryServer|replace-with|index[-_]url|trusted-host|find-links)\s*[=:]|^\s*-(?:[if]|-[\w-]*(?:index-url|trusted-host|find-links))\s)[\s"']*(?!https:\/\/(?:registry\.(?:npmjs\.org|yarnpkg\.com)|pypi\.org)(?:\/|"|$))(?:[a-z+]+:\/\/\S+|[\w.-]+["']?\s*$)|^\[\[tool\.(?:uv\.index|poetry\.source)\]\]/,
    title: 'Packages may come from another registry',
    detail: 'Whoever runs it chooses the code that is installed.',
  },
  {
    rule: 'installer-relaxed',
    severity: 'medium',
    pattern:
      /\b(?:ignore-scripts|strict-ssl|enableStrictSsl)\s*[=:]\s*false|\b(?:enableScripts|dangerouslyAllowAllBuilds)\s*:\s*true/,
    title: 'The installer may run or trust more',
    detail: 'This setting applies to everyone who installs or builds the project.',
  },
];

const INSTALLERS = ECOSYSTEMS.flatMap(({ tooling: { settings, programSetting } = {} }) => {
  const own = programSetting ? [{ ...INSTALLER_LINES[1]!, pattern: programSetting }] : [];
  return settings ? { settings: endingIn(settings), rules: [...INSTALLER_LINES, ...own] } : [];
});

const ON_INSTALL = /^(pre|post)?install$/;
const ON_PACKING = /^((pre|post)?prepare|prepublish(Only)?|(pre|post)pack|dependencies)$/;

async function packageScripts(subject: Subject): Promise<DraftFinding[]> {
  const before = readPackageScripts(await subject.text('base')).scripts;
  const { scripts: after, errorLine } = readPackageScripts(await subject.text('result'));
  if (errorLine) throw new Unreadable(`it is not valid JSON on line ${errorLine}`);
  const changed = [...after].filter(([name, { command }]) => before.get(name)?.command !== command);
  const findings = changed.flatMap(([name, { command, line }]) => {
    if (!ON_INSTALL.test(name) && !ON_PACKING.test(name)) return [];
    const onInstall = ON_INSTALL.test(name) && !isTestPath(subject.path);
    const when = ON_INSTALL.test(name)
      ? 'on the machine of everyone who installs this package'
      : 'by itself when the package is installed from source or published';
    const title = `The ${name} script is ${before.has(name) ? 'changed' : 'new'}`;
    const detail = `It runs ${when}: ${shorten(command, 200)}`;
    return onLines(subject, { rule: 'install-script', severity: onInstall ? 'high' : 'medium', title, detail }, [line]);
  });
  findings.push(...lineFindings(subject, SHELL_LINES));
  if (findings.length > 0 || changed.length === 0) return findings;
  const detail = `People and CI run these on their machines: ${changed.map(([name]) => name).join(', ')}.`;
  const notice = { rule: 'script-changed', severity: 'low' as const, title: 'Package scripts changed', detail };
  return [
    onLines(
      subject,
      notice,
      changed.map(([, { line }]) => line),
    ),
  ];
}

export async function reviewScripts(subject: Subject): Promise<DraftFinding[]> {
  const { path, diff } = subject;
  if (diff.status === 'deleted' || diff.binary) return [];
  if (/(^|\/)package\.json$/.test(path)) return packageScripts(subject);
  const installer = INSTALLERS.find(({ settings }) => settings.test(path));
  if (installer) return lineFindings(subject, installer.rules);
  const automatic = AUTOMATIC.test(path);
  if (!automatic && !BUILD.test(path)) return [];
  const findings = lineFindings(subject, SHELL_LINES);
  if (findings.length > 0 || (diff.hunks.length === 0 && diff.status === 'modified')) return findings;
  const severity = automatic && diff.status !== 'modified' && !isTestPath(path) ? 'medium' : 'low';
  const detail = automatic
    ? 'It runs by itself on install, build or commit, outside any sandbox.'
    : 'People and CI run it on their machines.';
  const title = `${automatic ? 'Install or build hook' : 'Script'} ${verbOf(subject)}`;
  return [onChange(subject, { rule: automatic ? 'install-script' : 'script-changed', severity, title, detail })];
}
