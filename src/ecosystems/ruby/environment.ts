import type { Environment } from '../environment.ts';

export const environment: Environment = { manifest: /(^|\/)Gemfile$/ };
