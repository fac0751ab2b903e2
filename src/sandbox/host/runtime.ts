import { SandboxManager, type SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { systemProgram } from '../shell.ts';
import { quote } from '../../record/text.ts';
import type { FileRules, Programs, Rules } from './protocol.ts';

/** sandbox-runtime opens these for writing unless told otherwise. */
const SHARED_TEMP = ['/tmp/claude', '/private/tmp/claude'];

/** It gives socat 0.6 s to start, which a busy machine can miss. */
const START_ATTEMPTS = 8;

const NO_FILES: FileRules = { hidden: [], readable: [], writable: [], readOnly: [] };

function configOf(programs: Programs, { files, unixSockets, hasNetwork }: Rules): SandboxRuntimeConfig {
  const rules = files ?? NO_FILES;
  const literal = (paths: string[]) => paths.map((path) => ({ path, literal: true as const }));
  return {
    // With no host listed, every connection is put to the parent.
    network: {
      allowedDomains: [],
      deniedDomains: [],
      allowAllUnixSockets: unixSockets,
      // These two apply to macOS alone.
      allowLocalBinding: true,
      allowUnixSockets: rules.writable,
    },
    // On macOS, Go and others ask the system's trust service about certificates, which can itself reach the network.
    enableWeakerNetworkIsolation: hasNetwork,
    filesystem: {
      disabled: !files,
      denyRead: literal(rules.hidden),
      allowRead: literal(rules.readable),
      allowWrite: literal(rules.writable),
      denyWrite: literal([...rules.readOnly, ...SHARED_TEMP]),
    },
    // It runs ripgrep to find settings files below the working folder. Ours has none, so users need no ripgrep.
    ripgrep: { command: systemProgram('true') },
    bwrapPath: programs.bwrap,
    socatPath: programs.socat,
    seccomp: { applyPath: programs.seccomp },
    javaAgentJarPath: programs.javaAgent,
  };
}

export async function startRuntime(
  programs: Programs,
  admits: (connection: { host: string; port: number | undefined }) => Promise<boolean>,
): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await SandboxManager.initialize(configOf(programs, { files: NO_FILES }), admits);
    } catch (error) {
      if (attempt === START_ATTEMPTS) throw error;
    }
  }
}

export function wrap(programs: Programs, rules: Rules): Promise<string> {
  SandboxManager.updateConfig(configOf(programs, rules));
  return SandboxManager.wrapWithSandbox(`exec ${quote(programs.bash)} --norc -s`, programs.bash);
}

export function finishCommand(): void {
  SandboxManager.cleanupAfterCommand();
}
