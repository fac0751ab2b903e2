import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { platform } from '../base/platform.ts';

interface Entry {
  pid: number;
  parent: number;
  group: number;
}

function linuxProcesses(): Entry[] {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((name) => {
      try {
        const stat = readFileSync(`/proc/${name}/stat`, 'utf8');
        const [, parent, group] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
        return [{ pid: Number(name), parent: Number(parent), group: Number(group) }];
      } catch {
        return [];
      }
    });
}

function otherProcesses(): Entry[] {
  const { stdout } = spawnSync('/bin/ps', ['-A', '-o', 'pid=', '-o', 'ppid=', '-o', 'pgid='], { encoding: 'utf8' });
  return [...(stdout ?? '').matchAll(/(\d+) +(\d+) +(\d+)/g)].map(([, pid, parent, group]) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
  }));
}

function send(pid: number, signal: NodeJS.Signals): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

export function endGroup(leader: number): void {
  send(-leader, 'SIGKILL');
}

function withDescendants<One extends Entry>(processes: One[], leader: number): Set<One> {
  const tree = new Set(processes.filter(({ group }) => group === leader));
  for (const member of tree) {
    for (const other of processes) if (other.parent === member.pid || other.group === member.pid) tree.add(other);
  }
  return tree;
}

/** Git Bash numbers its processes by itself. A command's shell writes its own number to `pidFile`. */
export interface GitBash {
  ps: string;
  pidFile: string;
}

/** Windows loses a process's parent when Git Bash runs a script such as `npm`, so only Git Bash knows of these. */
function startedBy({ ps, pidFile }: GitBash): number[] {
  if (!existsSync(pidFile)) return [];
  const { stdout } = spawnSync(ps, [], { encoding: 'utf8', windowsHide: true });
  const processes = [...(stdout ?? '').matchAll(/^[A-Z]? *(\d+) +(\d+) +(\d+) +(\d+)/gm)].map(([, ...numbers]) => {
    const [pid = 0, parent = 0, group = 0, inWindows = 0] = numbers.map(Number);
    return { pid, parent, group, inWindows };
  });
  const shell = Number.parseInt(readFileSync(pidFile, 'utf8'), 10);
  return [...withDescendants(processes, shell)].map(({ inWindows }) => inWindows);
}

/** Ends the process group that `leader` began, and every descendant that has left the group since. */
export function endTree(leader: number, gitBash?: GitBash): void {
  if (!platform().hasProcessGroups) {
    const taskkill = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe');
    const roots = [leader, ...(gitBash ? startedBy(gitBash) : [])];
    spawnSync(taskkill, [...roots.flatMap((pid) => ['/pid', String(pid)]), '/t', '/f'], { windowsHide: true });
    return;
  }
  // A stopped group starts nothing new while its descendants are listed.
  if (!send(-leader, 'SIGSTOP')) return;
  const tree = withDescendants(platform().hasProc ? linuxProcesses() : otherProcesses(), leader);
  endGroup(leader);
  for (const { pid } of tree) send(pid, 'SIGKILL');
}
