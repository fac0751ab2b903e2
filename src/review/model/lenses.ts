import authCrypto from './prompts/auth-crypto.md';
import correctness from './prompts/correctness.md';
import dataFlow from './prompts/data-flow.md';
import runtime from './prompts/runtime.md';
import supplyChain from './prompts/supply-chain.md';
import tests from './prompts/tests.md';
import * as triggers from './triggers.ts';

export interface ModelLens {
  id: string;
  /** How the best reviewer of its speciality works. */
  speciality: string;
  /** A lead wrote it, in the repository. */
  custom?: boolean;
  /** Why the change calls for it, if it does. */
  trigger: triggers.Trigger;
  /** Why it is skipped otherwise. */
  unneeded: string;
}

/** A new one is one prompt and one line here. */
export const MODEL_LENSES: ModelLens[] = [
  { id: 'correctness', speciality: correctness, trigger: () => 'Every change gets it.', unneeded: '' },
  {
    id: 'data-flow',
    speciality: dataFlow,
    trigger: triggers.movesData,
    unneeded: 'No changed code takes input, reaches a sink or guards one.',
  },
  {
    id: 'auth-crypto',
    speciality: authCrypto,
    trigger: triggers.touchesAccess,
    unneeded: 'No changed line is about access or cryptography.',
  },
  {
    id: 'runtime',
    speciality: runtime,
    trigger: triggers.touchesResources,
    unneeded: 'No changed line is about concurrency or resources.',
  },
  {
    id: 'supply-chain',
    speciality: supplyChain,
    trigger: triggers.touchesSupply,
    unneeded: 'No manifest, workflow or migration changed.',
  },
  {
    id: 'tests',
    speciality: tests,
    trigger: triggers.needsTests,
    unneeded: 'The change is small, and alters no line of a test.',
  },
];
