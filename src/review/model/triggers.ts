import { isTestPath } from '../../ecosystems/test-files.ts';
import type { FileDiff } from '../../record/change.ts';
import { displayPath } from '../../record/path.ts';
import { lockfileFormat, manifestFormat, UNREAD_FORMAT } from '../../ecosystems/packages/formats.ts';

/** Gives the reason for which a change calls for a lens, or nothing. */
export type Trigger = (diffs: FileDiff[]) => string | undefined;

/** Below this, a change is small enough for the correctness lens to see its tests as well. */
const LINES_THAT_NEED_TESTS = 40;

const NOT_SOURCE =
  /\.(mdx?|rst|txt|adoc|svg|s?css|less|jsonc?|toml|lock|sum|mod|csv|snap)$|(^|\/)(\.[^/.]+|LICEN[CS]E|CHANGELOG|NOTICE|CODEOWNERS)$/i;
const ACCESS =
  /\b(o?auth[nz]?|authenticat\w+|authori[sz]\w+|session|cookie|password|passwd|jwt|bearer|csrf|permissions?|admin|hmac|crypto|(en|de)crypt\w*|cipher\w*|[bs]crypt|hashlib|nonce|tls|ssl|certificate|(access|refresh|api|reset) (token|key))\b/i;
const RESOURCES =
  /\b(thread(s|ing)?|mutex|rw ?lock|semaphore|lock|unlock|synchronized|atomic\w*|unsafe|go func|chan|defer|asyncio|set (interval|timeout)|add event listener|promise (all|race|any)|spawn|fork|worker|create (read|write) stream|transaction|pool|retry|cache|malloc|while true)\b/i;
const SUPPLY =
  /(^|\/)(migrations?|migrate|alembic|\.github\/workflows|terraform|helm|k8s)\/|(^|\/)(Dockerfile[^/]*|(docker-)?compose[^/]*\.ya?ml|\.npmrc|\.gitlab-ci\.yml)$|\.tf$/;

const sourceOf = (diffs: FileDiff[]) =>
  diffs.filter(({ path }) => !isTestPath(path) && !NOT_SOURCE.test(path) && !lockfileFormat(path));

/** `setTimeout(` and `api_key` read as words. */
const wordsOf = (line: string) =>
  line
    .slice(0, 500)
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[\W_]+/g, ' ');

function mentions(pattern: RegExp): Trigger {
  return (diffs) => {
    for (const { path, hunks } of sourceOf(diffs)) {
      for (const { kind, text } of hunks.flatMap(({ lines }) => lines)) {
        const word = kind !== 'context' && !/^\s*(\/\/|#|\/?\*)/.test(text) && pattern.exec(wordsOf(text))?.[0];
        if (word) return `A changed line of ${displayPath(path)} has "${word.toLowerCase()}".`;
      }
    }
    return undefined;
  };
}

export const sourceChanged: Trigger = (diffs) => (sourceOf(diffs).length ? 'Source code changed.' : undefined);

export const touchesAccess = mentions(ACCESS);

export const touchesResources = mentions(RESOURCES);

export const touchesSupply: Trigger = (diffs) => {
  const file = diffs.find(
    ({ path }) => manifestFormat(path) ?? lockfileFormat(path) ?? (UNREAD_FORMAT.test(path) || SUPPLY.test(path)),
  );
  return file && `${displayPath(file.path)} changed.`;
};

export const needsTests: Trigger = (diffs) => {
  const edited = diffs.find(({ path, deletions }) => isTestPath(path) && deletions > 0);
  if (edited) return `Lines of ${displayPath(edited.path)} were changed or removed.`;
  const lines = sourceOf(diffs).reduce((sum, { additions, deletions }) => sum + additions + deletions, 0);
  return lines >= LINES_THAT_NEED_TESTS ? `${lines} lines of source changed.` : undefined;
};
