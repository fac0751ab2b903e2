import { anyOf } from './ecosystems.ts';

/** A failed import or compilation, or a missing program. */
export const LOAD_ERROR = new RegExp(
  `${anyOf(({ failures }) => failures?.loadError).source}|: (command )?not found$`,
  'm',
);

/** Its first group that matches names the package. */
export const MISSING_PACKAGE = anyOf(({ failures }) => failures?.missingPackage);

export const NEEDS_DOWNLOAD = anyOf(({ failures }) => failures?.needsDownload);
