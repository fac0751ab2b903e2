import { cite } from '../../evidence/changed-lines.ts';
import { groupBy } from '../../base/group-by.ts';
import type { DraftFinding } from '../../record/draft.ts';
import { count, nameSome } from '../../record/text.ts';
import { SourceText } from '../../ecosystems/syntax/node.ts';
import { type Alarm, alarmsOf, idOf, isNewIn } from './alarms.ts';
import type { LockPair } from './locks.ts';
import type { Locked } from '../../ecosystems/packages/package.ts';

const MOST_CITED = 5;

/** For each lockfile, the first line on which each long word, such as a hash, stands. */
const indexes = new WeakMap<LockPair, { file: SourceText; words: Map<string, number> }>();

/** A line of the lockfile that belongs to a package: the one with `shownBy`, its hash or its name. */
export function lineInLock(lock: LockPair, locked: Locked, shownBy?: string): number {
  let index = indexes.get(lock);
  if (!index) {
    const words = [...lock.text.matchAll(/[\w+/=:-]{40,}/g)].map((word): [string, number] => [
      word[0].slice(-32),
      word.index,
    ]);
    index = { file: new SourceText(lock.text), words: new Map(words.toReversed()) };
    indexes.set(lock, index);
  }
  const { name, hashes } = locked;
  for (const text of [shownBy, hashes[0]?.value, `/${name}"`, `"${name}"`, `${name}@`, name]) {
    const offset = text === undefined ? -1 : (index.words.get(text.slice(-32)) ?? lock.text.indexOf(text));
    if (offset >= 0) return index.file.lineAt(offset);
  }
  return 1;
}

function findingOf(lock: LockPair, raised: { locked: Locked; alarm: Alarm }[]): DraftFinding {
  const { alarm } = raised[0]!;
  const shown = raised.slice(0, MOST_CITED);
  const lines = shown.map((each) => lineInLock(lock, each.locked, each.alarm.shownBy));
  const more = raised.slice(MOST_CITED).map(({ locked }) => idOf(locked));
  const names = nameSome([...new Set(raised.map(({ locked }) => locked.name))], 2);
  return {
    rule: `lockfile-${alarm.rule}`,
    severity: alarm.severity,
    title: `The lockfile has ${names} with ${alarm.label}`,
    detail:
      shown.map((each) => each.alarm.sentence).join(' ') + (more.length > 0 ? ` Likewise ${nameSome(more, 20)}.` : ''),
    path: lock.path,
    line: lines[0]!,
    citations: lines.map((line) => cite('result', lock.path, line)),
  };
}

/**
 * What changed in a lockfile that no card `explains`, as one finding for each kind of fault. `wanted` are the packages
 * that manifests ask for.
 */
export function lockFindings(lock: LockPair, explained: Set<Locked>, wanted: Locked[]): DraftFinding[] {
  const { packages, recordsNeeds } = lock.result;
  const needed = new Set([...wanted, ...packages.flatMap(({ needs }) => needs)].map(idOf));
  const all: { locked: Locked; alarm: Alarm }[] = [];
  const rest = packages.filter((locked) => !explained.has(locked));
  for (const locked of rest) {
    const alarms = alarmsOf(lock, locked);
    if (lock.base && isNewIn(lock, locked)) {
      const id = idOf(locked);
      if (recordsNeeds && wanted.length > 0 && !needed.has(id)) {
        const sentence = `Manifest and lockfile are out of step: no manifest and no other package asks for ${id}.`;
        alarms.push({ rule: 'stray', severity: 'medium', label: 'nothing that needs it', sentence });
      } else if (alarms.length === 0) {
        const old = lock.known.get(locked.name)?.map(({ version }) => version);
        const sentence = old ? `${id} was ${[...new Set(old)].join(', ')}.` : `${id} is new.`;
        alarms.push({ rule: 'updated', severity: 'info', label: 'a new version', sentence });
      }
    }
    all.push(...alarms.map((alarm) => ({ locked, alarm })));
  }
  return [...groupBy(all, ({ alarm }) => alarm.rule)].map(([rule, raised]) => {
    const finding = findingOf(lock, raised);
    return rule === 'updated'
      ? { ...finding, title: `${count(raised.length, 'indirect package')} changed in the lockfile` }
      : finding;
  });
}
