/** Files that cannot be bundled: where each is under node_modules, and where it goes under dist. */
export const ASSETS = [
  ['@anthropic-ai/sandbox-runtime/vendor/seccomp/x64/apply-seccomp', 'seccomp/x64/apply-seccomp'],
  ['@anthropic-ai/sandbox-runtime/vendor/seccomp/arm64/apply-seccomp', 'seccomp/arm64/apply-seccomp'],
  ['@anthropic-ai/sandbox-runtime/vendor/java-proxy-agent/srt-proxy-agent.jar', 'srt-proxy-agent.jar'],

  ['@vscode/tree-sitter-wasm/wasm/tree-sitter.wasm', 'grammars/tree-sitter.wasm'],
  ...['javascript', 'typescript', 'tsx', 'python', 'go', 'rust', 'java'].map((language) => [
    `@vscode/tree-sitter-wasm/wasm/tree-sitter-${language}.wasm`,
    `grammars/tree-sitter-${language}.wasm`,
  ]),
];
