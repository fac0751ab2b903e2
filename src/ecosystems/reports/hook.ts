export interface HookContext {
  /** Where the hook's files are put. It also holds `settings.json`: `reports`, `root`, `caches`, and `only` in a narrow run. */
  folder: string;
  /** A report's path is this, a dash, the id of its format, a dash and anything. */
  reports: string;
  /** The variables that the command would have. */
  current: Record<string, string>;
  settings: string;
  /** It runs only some of the tests. */
  isNarrow: boolean;
}

export interface Hook {
  files?: Record<string, string>;
  env?: Record<string, string>;
  /** Shell code that runs before a program on PATH does. It can put back a variable that a script has replaced. */
  shims?: Record<string, string>;
}
