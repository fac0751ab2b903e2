import { isTestPath } from '../../ecosystems/test-files.ts';
import type { FileDiff } from '../../record/change.ts';
import { displayPath } from '../../record/path.ts';
import { lockfileFormat, manifestFormat, UNREAD_FORMAT } from '../../ecosystems/packages/formats.ts';

/** Gives the reason for which a change calls for a lens, or nothing. */
export type Trigger = (diffs: FileDiff[]) => string | undefined;

/** Below this, a change is small enough for the correctness lens to see its tests and its data as well. */
const MANY_LINES = 40;

const NOT_SOURCE =
  /\.(mdx?|rst|txt|adoc|svg|s?css|less|jsonc?|toml|lock|sum|mod|csv|snap)$|(^|\/)(\.[^/.]+|LICEN[CS]E|CHANGELOG|NOTICE|CODEOWNERS)$/i;
const ACCESS =
  /\b(o?auth[nz]?|authenticat\w+|authori[sz]\w+|session|cookie|password|passwd|jwt|bearer|csrf|permissions?|admin|hmac|crypto|(en|de)crypt\w*|cipher\w*|[bs]crypt|hashlib|nonce|tls|ssl|certificate|(access|refresh|api|reset) (token|key))\b/i;
const RESOURCES =
  /\b(thread(s|ing)?|mutex|rw ?lock|semaphore|lock|unlock|synchronized|atomic\w*|unsafe|go func|chan|defer|asyncio|set (interval|timeout)|add event listener|promise (all|race|any)|spawn|fork|worker|create (read|write) stream|transaction|pool|retry|cache|malloc|while true)\b/i;
const SOURCE_OR_SINK =
  /\b(req|request|res|response|body|query|params?|headers?|cookies?|argv|stdin|env|environ|form|upload|input|user|payload|socket|url|uri|href|redirect|fetch|http|exec\w*|spawn\w*|shell|command|cmd|system|popen|subprocess|sql|select|insert|update|delete|db|cursor|html|render|template|eval|pickle|deserial\w+|unmarshal|yaml|path|dir|file\w*|fs|open|log|logger|proto|prototype|constructor|merge|assign|setattr|charge|refund|payment|balance|quota|credit)\b/i;
const CLEANS =
  /\b(saniti[sz]\w+|(un)?escap\w+|validat\w+|valid|quote\w*|(en|de)cod\w+|allow\w*|deny|(un)?safe|verif\w+|check\w*|clean\w*|strip\w*|filter\w*|trust\w*|mask\w*|redact\w*)\b/i;
const GUARD = /\b(if|unless|throw|raise|assert|guard|require)\b/;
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

const isLarge: Trigger = (diffs) => {
  const lines = sourceOf(diffs).reduce((sum, { additions, deletions }) => sum + additions + deletions, 0);
  return lines >= MANY_LINES ? `${lines} lines of source changed.` : undefined;
};

const isCode = ({ text }: { text: string }) => !/^\s*(\/\/|#|\/?\*|$)/.test(text);

/** Every changed line calculates, and none has a text, an index, a condition or a call other than of rounding. */
function isArithmetic({ lines }: FileDiff['hunks'][number]): boolean {
  const changed = lines.filter((line) => line.kind !== 'context' && isCode(line));
  const calls = changed.flatMap(({ text }) => text.match(/[\w.$]+(?=\()/g) ?? []);
  return (
    changed.every(({ text }) => /[\w)] *[-+*/%]=? *[\w(]/.test(text) && !/["'`[]/.test(text) && !GUARD.test(text)) &&
    calls.every((name) => /^(math\.\w+|round|floor|ceil|abs|min|max)$/i.test(name))
  );
}

/** In doubt it runs: a word of a source or a sink anywhere near a changed line is enough. */
export const movesData: Trigger = (diffs) => {
  for (const { path, hunks } of sourceOf(diffs)) {
    for (const hunk of hunks.filter((one) => !isArithmetic(one))) {
      const code = hunk.lines.filter(isCode);
      const changed = code.filter(({ kind }) => kind !== 'context');
      if (changed.length === 0) continue;
      const guards = (side: string) => changed.filter(({ kind, text }) => kind === side && GUARD.test(text)).length;
      if (guards('removed') > guards('added')) return `A condition of ${displayPath(path)} was removed.`;
      if (changed.some(({ text }) => /\w\[[a-z_][\w.]*\] *=[^=]/i.test(text)))
        return `A changed line of ${displayPath(path)} sets a computed key.`;
      const word = [
        ...changed.map(({ text }) => CLEANS.exec(wordsOf(text))),
        ...code.map(({ text }) => SOURCE_OR_SINK.exec(wordsOf(text))),
      ].find(Boolean)?.[0];
      if (word) return `The changed code of ${displayPath(path)} has "${word.toLowerCase()}".`;
    }
  }
  return isLarge(diffs);
};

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
  return edited ? `Lines of ${displayPath(edited.path)} were changed or removed.` : isLarge(diffs);
};
