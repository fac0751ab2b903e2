/** The outside agents that a front end can offer by name. This loads none of the core. */
export { presetAgent, PRESETS } from '../agent/acp/presets.ts';
export { requireProgram } from '../agent/acp/program.ts';
