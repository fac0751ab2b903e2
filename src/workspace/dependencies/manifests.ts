import { ECOSYSTEMS } from '../../ecosystems/ecosystems.ts';

/** The files that declare a project, in any ecosystem. */
export const MANIFEST = new RegExp(ECOSYSTEMS.map(({ environment }) => environment.manifest.source).join('|'));
