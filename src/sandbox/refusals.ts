/** The ways in which a machine refuses the sandbox, and what mends each. */
import { existsSync, readFileSync } from 'node:fs';
import { quote } from '../record/text.ts';

/** Ubuntu's own profile for bubblewrap, which takes all capabilities from what it starts. */
const STOCK_PROFILE = '/etc/apparmor.d/bwrap-userns-restrict';
const OUR_PROFILE = '/etc/apparmor.d/countersign-bwrap';

export interface Machine {
  /** The text of a file, trimmed. Undefined if there is none. */
  read: (path: string) => string | undefined;
}

const THIS_MACHINE: Machine = {
  read: (path) => (existsSync(path) ? readFileSync(path, 'utf8').trim() : undefined),
};

const withCommands = (text: string, commands: string[]) => [text, ...commands.map((line) => `  ${line}`)].join('\n');

function lasting(setting: string): string[] {
  return [`echo ${setting} | sudo tee /etc/sysctl.d/60-countersign.conf`, 'sudo sysctl --system'];
}

function appArmorFix(bwrap: string, hasStockProfile: boolean): string {
  const profile = `abi <abi/4.0>, profile countersign-bwrap ${JSON.stringify(bwrap)} flags=(unconfined) { userns, }`;
  return withCommands('AppArmor restricts user namespaces here. To allow them to bubblewrap alone, run:', [
    ...(hasStockProfile
      ? [`sudo apparmor_parser --remove ${STOCK_PROFILE}`, `sudo ln -sf ${STOCK_PROFILE} /etc/apparmor.d/disable/`]
      : []),
    `echo ${quote(profile)} | sudo tee ${OUR_PROFILE}`,
    `sudo apparmor_parser --replace ${OUR_PROFILE}`,
  ]);
}

function containerFix(isPodman: boolean): string {
  const options = isPodman
    ? ['unmask=ALL', 'label=disable']
    : ['seccomp=unconfined', 'apparmor=unconfined', 'systempaths=unconfined'];
  const flags = options.map((option) => `--security-opt=${option}`);
  return withCommands(
    "This container may not make namespaces. These options allow it, and weaken the container's own isolation from its host:",
    [
      `${isPodman ? 'podman' : 'docker'} run ${flags.join(' ')} …`,
      `or in devcontainer.json: "runArgs": ${JSON.stringify(flags)}`,
    ],
  );
}

const SHORTAGE =
  /\bE(NOSPC|DQUOT|AGAIN|MFILE|NFILE|NOMEM)\b|No space left|quota exceeded|temporarily unavailable|Too many open files|Cannot allocate memory|timed out/i;

/** The machine is out of disk, memory, processes or time, which passes. Linux also says "no space" where namespaces are off. */
export const isShortage = (fault: string) => SHORTAGE.test(fault) && !/new namespace.*(ENOSPC|No space)/.test(fault);

/** For a command under a policy that refuses Unix sockets. The filter for that needs a namespace within the sandbox's own. */
export function socketFilterFix(fault: string): string | undefined {
  return /apply-seccomp.*setgroups/.test(fault)
    ? 'This machine cannot enforce the policy\'s `"unixSockets": false`. Without it, commands still reach no socket of the machine.'
    : undefined;
}

/** `bwrap` is the real path of the program. */
export function bubblewrapFix(fault: string, bwrap: string, { read }: Machine = THIS_MACHINE): string {
  const kernel = (name: string) => read(`/proc/sys/${name}`);
  if (/apply-seccomp: Permission denied/.test(fault))
    return 'Make that file executable, or install Countersign on a file system that allows programs.';
  if (kernel('kernel/osrelease')?.endsWith('-Microsoft'))
    return withCommands('WSL 1 has no namespaces. In PowerShell, run:', [
      `wsl --set-version ${process.env.WSL_DISTRO_NAME ?? 'NAME'} 2`,
    ]);
  // A container shows its host's settings, which cannot be changed from inside.
  const isPodman = read('/run/.containerenv') !== undefined;
  if (isPodman || read('/.dockerenv') !== undefined) return containerFix(isPodman);
  if (kernel('user/max_user_namespaces') === '0')
    return withCommands(
      'User namespaces are turned off. To turn them on, run:',
      lasting('user.max_user_namespaces=15000'),
    );
  if (kernel('kernel/unprivileged_userns_clone') === '0')
    return withCommands(
      'Only root may make user namespaces. To let you, run:',
      lasting('kernel.unprivileged_userns_clone=1'),
    );
  const hasStockProfile =
    read(STOCK_PROFILE) !== undefined && read(STOCK_PROFILE.replace(/[^/]+$/, 'disable/$&')) === undefined;
  if (hasStockProfile || kernel('kernel/apparmor_restrict_unprivileged_userns') === '1' || /RTM_NEWADDR/.test(fault))
    return appArmorFix(bwrap, hasStockProfile);
  return 'Start Countersign outside any other sandbox, such as a Flatpak or a service that restricts namespaces.';
}
