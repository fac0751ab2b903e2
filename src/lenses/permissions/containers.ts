import { without } from '../../evidence/changed-lines.ts';
import type { DraftFinding } from '../../record/draft.ts';
import { splitLines } from '../../record/text.ts';
import { readSettings, type Setting, whyUnread } from '../settings.ts';
import { SHELL_LINES } from './shell-lines.ts';
import { lineFindings, type LineRule, onChange, onLines, type Subject, Unreadable, verbOf } from './subject.ts';

const IMAGE = /(^|\/)(Docker|Container)file(\.[\w.-]+)?$|\.dockerfile$/i;
const COMPOSITION = /(^|\/)((docker-)?compose(\.[\w.-]+)?\.ya?ml|\.?devcontainer\.json)$/;

const IMAGE_LINES: LineRule[] = [
  {
    rule: 'container-download',
    severity: 'medium',
    pattern: /^\s*ADD\s+(?!.*--checksum).*?\bhttps?:\/\/\S+/i,
    title: 'An image takes a file from an address, unchecked',
    detail: 'Whoever controls that address decides what is in the image.',
  },
];

/** What a setting of Compose, Kubernetes or a dev container opens, if anything. */
function opening({ key, path, value }: Setting): { what: string; escapes: boolean } | undefined {
  if ((key === 'privileged' && value === 'true') || value === '--privileged')
    return { what: 'runs privileged', escapes: true };
  if (/(docker|containerd|podman)\.sock/.test(value))
    return { what: "gets the container engine's socket", escapes: true };
  if (/^\/:|source=\/,/.test(value) || (path.endsWith('hostPath.path') && value === '/'))
    return { what: "mounts the host's root folder", escapes: true };
  if (path.endsWith('hostPath.path')) return { what: `mounts ${value} of the host`, escapes: false };
  if (/(cap_add|capAdd|capabilities\.add)$/.test(path) || value.startsWith('--cap-add')) {
    return { what: `gains the capability ${value}`, escapes: /ALL|SYS_(ADMIN|MODULE)/.test(value) };
  }
  if (
    (/^host(Network|PID|IPC)$/.test(key) && value === 'true') ||
    (/^(network_mode|pid|ipc|userns_mode)$/.test(key) && value === 'host')
  ) {
    return { what: `shares a namespace with the host (${key})`, escapes: /pid/i.test(key) };
  }
  if (/unconfined$/i.test(value) || (key === 'allowPrivilegeEscalation' && value === 'true'))
    return { what: 'loses a confinement', escapes: false };
  if (
    (/^(user|runAsUser|remoteUser)$/.test(key) && /^(root|0)(:|$)/.test(value)) ||
    (key === 'runAsNonRoot' && value === 'false')
  ) {
    return { what: 'runs as root', escapes: false };
  }
  return undefined;
}

async function settingFindings(subject: Subject): Promise<DraftFinding[]> {
  const unread = whyUnread(subject.added);
  if (unread) throw new Unreadable(unread);
  const [before, after] = [readSettings(await subject.text('base')), readSettings(await subject.text('result'))];
  const reported = new Set<string>();
  return without(after, before, ({ key, value }) => `${key} ${value}`).flatMap((setting) => {
    const found = opening(setting);
    if (!found || reported.has(found.what)) return [];
    reported.add(found.what);
    const detail = found.escapes
      ? 'Code in it can take over the host.'
      : 'It is less cut off from the host than before.';
    const severity = found.escapes ? 'high' : 'medium';
    return onLines(subject, { rule: 'container-privilege', severity, title: `A container ${found.what}`, detail }, [
      setting.line,
    ]);
  });
}

/** The user that an image ends with. A new stage starts as root. */
function finalUser(text: string): { isRoot: boolean; line: number } {
  const lines = splitLines(text);
  const at = lines.findLastIndex((line) => /^\s*(USER|FROM)\s/i.test(line));
  return { isRoot: !/^\s*USER\s+(?!(root|0)(:|\s|$))\S/i.test(lines[at] ?? ''), line: at + 1 };
}

async function imageFindings(subject: Subject): Promise<DraftFinding[]> {
  const [before, after] = [finalUser(await subject.text('base')), finalUser(await subject.text('result'))];
  const findings = lineFindings(subject, IMAGE_LINES);
  const named = subject.added.find(({ line, text }) => line === after.line && /^\s*USER/i.test(text));
  if (!after.isRoot || (before.isRoot && !named)) return findings;
  const detail = 'A flaw in its program then gives full rights inside the container.';
  const notice = {
    rule: 'container-privilege',
    severity: 'medium' as const,
    title: 'An image now runs as root',
    detail,
  };
  return [
    ...findings,
    named ? onLines(subject, notice, [named.line]) : onLines(subject, notice, [before.line], 'base'),
  ];
}

export async function reviewContainers(subject: Subject): Promise<DraftFinding[]> {
  const { path, diff } = subject;
  if (diff.status === 'deleted' || diff.binary) return [];
  const isImage = IMAGE.test(path) && !/\.(md|[jt]s|py|go|rs)$/.test(path);
  const isWorkload = /\.ya?ml$/.test(path) && /^\s*(containers|securityContext):/m.test(await subject.text('result'));
  if (!isImage && !isWorkload && !COMPOSITION.test(path)) return [];
  const findings = [
    ...(await (isImage ? imageFindings : settingFindings)(subject)),
    ...lineFindings(subject, SHELL_LINES),
  ];
  if (findings.length > 0) return findings;
  const title = `Container definition ${verbOf(subject)}`;
  const detail = 'It decides what runs, and with which rights.';
  return [onChange(subject, { rule: 'container-changed', severity: 'low', title, detail })];
}
