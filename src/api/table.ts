import { DECISIONS } from './decisions.ts';
import { READING } from './reading.ts';
import { REPOSITORY } from './repository.ts';
import { ROUNDS } from './rounds.ts';
import { TURNS } from './turns.ts';

/** All that a front end can ask of the core. Inputs and results are plain data, so they can cross processes. */
export const COMMANDS = { ...ROUNDS, ...DECISIONS, ...READING, ...REPOSITORY, ...TURNS };
