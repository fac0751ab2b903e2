/** A start parses the whole of a bundle. These libraries are large and needed late, so each gets a file of its own. */
export const CLOUDS = { '@anthropic-ai/bedrock-sdk': 'bedrock', '@anthropic-ai/vertex-sdk': 'vertex' };
export const LATE = {
  ...CLOUDS,
  '@anthropic-ai/sdk': 'anthropic',
  openai: 'openai',
  undici: 'undici',
  '@exodus/bytes/encoding.js': 'encoding',
};

/** An esbuild plugin that loads these libraries from their own files, beside the bundle. */
export function loadLate(libraries) {
  return {
    name: 'load-late',
    setup(build) {
      build.onResolve({ filter: new RegExp(`^(${Object.keys(libraries).join('|')})$`) }, ({ path, kind }) =>
        kind === 'entry-point' ? undefined : { path: `./${libraries[path]}.js`, external: true },
      );
    },
  };
}
