import type { RepoPath } from '../record/path.ts';

/** A name as some file system reads it: HFS+ skips joiners, and NTFS drops a stream name and final dots and spaces. */
function asOpened(name: string): string {
  return name
    .replace(/[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g, '')
    .replace(/:.*$/s, '')
    .replace(/[. ]+$/, '')
    .normalize('NFKC')
    .toLowerCase();
}

/** The folder, if a path lies in one that no policy can open for writing. `GIT~1` is a short name on NTFS. */
export function reservedFolder(path: RepoPath): '.git' | '.countersign' | undefined {
  const names = path.split(/[\\/]/).map(asOpened);
  if (names.some((name) => /^(?:\.git|git~\d)$/.test(name))) return '.git';
  return /^(?:\.countersign|counte~\d)$/.test(names[0]!) ? '.countersign' : undefined;
}

const ENV_FILE = /^\.env(?:[._-].*|rc)?$|\.env$/;
const TEMPLATE = /(?:^|[._-])(?:examples?|samples?|template|tmpl|tpl|dist|defaults?|schema)(?:[._-]|$)|\.d\.ts$|\.md$/;
const KEY_FILE =
  /^id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?$|\.(?:key|p12|pfx|p8|ppk|jks)$|(?:(?<!pub|public[._-]?)key|priv(?:ate)?)\.pem$/;
const LOGIN_FILE = /^(?:[._]netrc|\.pgpass|\.pypirc|\.git-credentials)$/;
const FIXTURES = /^(?:__)?(?:fixtures?|test[_-]?data)(?:__)?$/;
const TESTS = /^(?:__)?(?:tests?|specs?|e2e)(?:__)?$/;

/** Why a file is hidden without any rule. A hidden file is absent when tests run, so test data stays visible. */
export function hiddenByDefault(path: RepoPath): string | undefined {
  const folders = path.split('/').map(asOpened);
  const name = folders.pop()!;
  if (TEMPLATE.test(name) || folders.some((folder) => FIXTURES.test(folder))) return undefined;
  if (ENV_FILE.test(name)) return 'env files';
  if (LOGIN_FILE.test(name) || (folders.at(-1) === '.aws' && name === 'credentials')) return 'login files';
  return KEY_FILE.test(name) && !folders.some((folder) => TESTS.test(folder)) ? 'private keys' : undefined;
}
