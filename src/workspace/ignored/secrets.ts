/** People ignore a file because it is a secret as often as because a tool made it, so each is judged before it comes in. */
import { posix } from 'node:path';
import { statOf } from '../../base/files.ts';
import { remembered } from '../../base/remembered.ts';
import { findSecrets } from '../../policy/secrets.ts';
import type { RepoPath } from '../../record/path.ts';
import { smallText } from './contents.ts';

const MOST_READ = 200;

const word = (words: string) => new RegExp(`(^|[._/-])(${words})s?([._/-]|$)`, 'i');
const SECRET_NAME = word(
  'secret|credential|cred|password|passwd|private|key|keystore|cert|token|vault|cookie|session|auth|service.?account|tfstate|tfvar',
);
const PERSONAL_NAME = word('local|config|conf|setting|env|override|user|prod|production|database|backup|dump|note');
const SETTINGS_FILE =
  /(^|\/)\.?[^./]*$|\.(env|vars|json[c5]?|ya?ml|toml|ini|cfg|conf|properties|xml|plist|pem|key|txt|tfvars|tfstate|sh)$/i;
const ASSIGNED = /(passw(or)?d|secret|token|api[_-]?key|credential|private[_-]?key|_auth)\w*['"]?\s*[:=]\s*/i;
const IN_SETTINGS = new RegExp(`${ASSIGNED.source}['"]?[^\\s'"{[$]{4}|://[^\\s/:@]+:[^\\s/@]+@`, 'i');
const IN_CODE = new RegExp(`${ASSIGNED.source}['"][^\\s'"]{6,}['"]`, 'i');

export function saysGenerated(text = ''): boolean {
  return /\b(auto-?)?generated\b|do not (edit|modify)/i.test(text.slice(0, 600));
}

/** Whether its name says that it holds a login, or one person's settings. */
export function soundsPrivate(path: RepoPath): boolean {
  const name = posix.basename(path);
  return (
    SECRET_NAME.test(name) ||
    PERSONAL_NAME.test(name) ||
    /\.(pem|sqlite3?|db|kdbx|gpg|age|ini|cfg|properties)$/i.test(name)
  );
}

const judged = new Map<string, Promise<boolean>>();

/** Generated code is full of words such as `token`, so there only a secret in a known format counts. */
export function holdsSecret(root: string, path: RepoPath): Promise<boolean> {
  if (judged.size > 10_000) judged.clear();
  return remembered(judged, JSON.stringify([root, path, statOf(root, path)?.ctimeMs]), async () => {
    const text = smallText(root, path);
    if (text === undefined) return false;
    if (saysGenerated(text)) return (await findSecrets(text)).some(({ generic }) => !generic);
    return (SETTINGS_FILE.test(path) ? IN_SETTINGS : IN_CODE).test(text) || (await findSecrets(text)).length > 0;
  });
}

/** The files of a folder that may be secrets. Of a large folder it reads only some, settings first. */
export async function secretsAmong(root: string, folder: RepoPath, files: RepoPath[]): Promise<RepoPath[]> {
  const settings = new Set(files.filter((file) => SETTINGS_FILE.test(file)));
  const found = new Set([...settings].filter((file) => SECRET_NAME.test(file.slice(folder.length))));
  for (const file of [...settings, ...files.filter((one) => !settings.has(one))].slice(0, MOST_READ)) {
    if (!found.has(file) && (await holdsSecret(root, file))) found.add(file);
  }
  return [...found];
}
