import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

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

/** Ends the process group that `leader` began, and every descendant that has left the group since. */
export function endTree(leader: number): void {
  if (process.platform === 'win32') {
    const taskkill = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe');
    spawnSync(taskkill, ['/pid', String(leader), '/t', '/f'], { windowsHide: true });
    return;
  }
  // A stopped group starts nothing new while its descendants are listed.
  if (!send(-leader, 'SIGSTOP')) return;
  const processes = process.platform === 'linux' ? linuxProcesses() : otherProcesses();
  const tree = new Set(processes.filter(({ group }) => group === leader));
  for (const member of tree) {
    for (const other of processes) if (other.parent === member.pid || other.group === member.pid) tree.add(other);
  }
  endGroup(leader);
  for (const { pid } of tree) send(pid, 'SIGKILL');
}
