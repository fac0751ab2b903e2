/** The folders of src, from the top row down. A folder imports only from rows below its own. */
const ROWS = [
  ['extension', 'cli'],
  ['connect'],
  ['api'],
  ['supervisor'],
  ['audit'],
  ['review'],
  ['lenses'],
  ['agent', 'evidence'],
  ['workspace'],
  ['ecosystems'],
  ['git', 'sandbox'],
  ['ledger', 'models', 'policy'],
  ['task'],
  ['base'],
  ['record'],
];

/** What a front end reaches only through `api`. */
const CORE = [
  'supervisor',
  'audit',
  'review',
  'lenses',
  'agent',
  'evidence',
  'workspace',
  'ecosystems',
  'git',
  'sandbox',
  'ledger',
];

const inside = (folders) => `^src/(${folders.join('|')})/`;
const packages = (...names) => `(^|node_modules/)(@types/)?(${names.join('|')})(/|$)`;

const rules = [
  ...ROWS.flatMap((row, index) =>
    row.map((folder) => ({
      name: `${folder}-imports-only-lower-rows`,
      from: { path: inside([folder]) },
      to: { path: '^(src|webview-ui|test|scripts)/', pathNot: inside([folder, ...ROWS.slice(index + 1).flat()]) },
    })),
  ),
  {
    name: 'every-folder-has-a-row',
    module: { path: '^src/', pathNot: [inside(ROWS.flat()), '^src/[^/]+[.]d[.]ts$'], numberOfDependentsLessThan: 100 },
    from: {},
  },
  {
    name: 'only-extension-imports-vscode',
    from: { pathNot: inside(['extension']) },
    to: { path: packages('vscode') },
  },
  {
    name: 'front-ends-call-only-the-api',
    from: { path: inside(['extension', 'cli', 'connect']) },
    to: { path: inside(CORE) },
  },
  {
    name: 'the-core-stays-out-of-the-extension-host',
    from: { path: inside(['extension']), pathNot: '^src/extension/core/main[.]ts$' },
    to: { path: inside(['api']), pathNot: '^src/api/(client|agents)[.]ts$', dependencyTypesNot: ['type-only'] },
  },
  {
    name: 'only-the-tools-of-connect-enter-the-extension-host',
    from: { path: inside(['extension']), pathNot: '^src/extension/core/main[.]ts$' },
    to: { path: inside(['connect']), pathNot: '^src/connect/tools[.]ts$', dependencyTypesNot: ['type-only'] },
  },
  { name: 'task-is-pure', from: { path: inside(['task']) }, to: { dependencyTypes: ['core'] } },
  {
    name: 'record-imports-only-zod',
    from: { path: inside(['record']) },
    to: { pathNot: [inside(['record']), packages('zod')] },
  },
  {
    name: 'policy-is-pure',
    from: { path: inside(['policy']) },
    to: { dependencyTypes: ['core'], pathNot: '^(buffer|crypto|path|path/posix|string_decoder|url|util)$' },
  },
  {
    name: 'webview-imports-only-task-and-record',
    from: { path: '^webview-ui/' },
    to: { path: '^(src|test|scripts)/', pathNot: inside(['task', 'record']) },
  },
  { name: 'webview-has-no-node', from: { path: '^webview-ui/' }, to: { dependencyTypes: ['core'] } },
  {
    name: 'only-git-and-sandbox-start-processes',
    from: { pathNot: [inside(['git', 'sandbox']), '^src/extension/core/process[.]ts$'] },
    to: { path: packages('child_process') },
  },
  {
    name: 'no-cycles',
    from: {},
    to: { circular: true },
  },
  { name: 'every-import-resolves', from: {}, to: { couldNotResolve: true, pathNot: '^vscode$' } },
];

export default {
  forbidden: rules.map((rule) => ({ ...rule, severity: 'error' })),
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'require', 'node', 'default', 'types'],
      mainFields: ['module', 'main', 'types'],
    },
  },
};
