import { posix } from 'node:path';
import type { DraftFinding } from '../../record/draft.ts';
import { displayPath } from '../../record/path.ts';
import { onFile, type Subject } from './subject.ts';

const [EXECUTABLE, LINK] = ['100755', '120000'];

async function linkFinding(subject: Subject): Promise<DraftFinding> {
  const target = (await subject.text('result')).replaceAll('\\', '/');
  const resolved = posix.join(posix.dirname(subject.path), target);
  const leaves = /^([/~]|[a-z]:)/i.test(target) || /^\.\.(\/|$)/.test(resolved);
  const entersGit = /(^|\/)\.git(\/|$)/i.test(resolved);
  const where = leaves ? 'outside the repository' : entersGit ? "into git's own folder" : 'within the repository';
  return onFile(subject, {
    rule: 'symlink',
    severity: leaves || entersGit ? 'high' : 'medium',
    title: `A symbolic link points ${where}`,
    detail: `Whatever reads or writes ${displayPath(subject.path)} reaches ${displayPath(target)}.`,
  });
}

export async function reviewModes(subject: Subject): Promise<DraftFinding[]> {
  const { oldMode, newMode } = subject.diff;
  if (newMode === LINK) return [await linkFinding(subject)];
  if (newMode === null || oldMode === newMode || (oldMode === null && newMode !== EXECUTABLE)) return [];
  const detail = `Its mode ${oldMode ? `changes from ${oldMode} to` : 'is'} ${newMode}.`;
  if (newMode !== EXECUTABLE) {
    const title = oldMode === LINK ? 'A symbolic link becomes a file' : 'A file is no longer executable';
    return [onFile(subject, { rule: 'mode-changed', severity: 'low', title, detail })];
  }
  // A new script is meant to be run.
  const isNewScript = oldMode === null && (await subject.text('result')).startsWith('#!');
  const title = oldMode === null ? 'A new file is executable' : 'A file becomes executable';
  return [onFile(subject, { rule: 'mode-changed', severity: isNewScript ? 'low' : 'medium', title, detail })];
}
