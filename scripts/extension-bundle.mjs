import { FOR_NODE, bundle } from './bundle.mjs';
import { LATE, loadLate } from './late-libraries.mjs';

const shareVscode = {
  name: 'share-vscode',
  setup(build) {
    // Each `import * as vscode` would copy the whole API, name by name. This way it is copied once.
    build.onResolve({ filter: /^vscode$/, namespace: 'file' }, ({ path }) => ({ path, namespace: 'shared' }));
    build.onLoad({ filter: /./, namespace: 'shared' }, () => ({ contents: "export * from 'vscode';" }));
  },
};

/** Writes what the extension host loads. */
export function bundleExtension(outdir) {
  const late = Object.fromEntries(Object.entries(LATE).map(([name, file]) => [file, name]));
  return bundle({
    ...FOR_NODE,
    entryPoints: { extension: 'src/extension/activate.ts', ...late },
    plugins: [loadLate(LATE), shareVscode],
    // The extension host logs an error when anything looks at `navigator`, as zod and the SDKs do.
    define: { ...FOR_NODE.define, navigator: 'undefined' },
    // A late file is CommonJS, which the extension host loads by `require` alone.
    supported: { 'dynamic-import': false },
    minifySyntax: true,
    outdir,
  });
}
