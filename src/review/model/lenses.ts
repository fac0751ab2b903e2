import authCrypto from './prompts/auth-crypto.md';
import correctness from './prompts/correctness.md';
import dataFlow from './prompts/data-flow.md';
import runtime from './prompts/runtime.md';
import supplyChain from './prompts/supply-chain.md';
import tests from './prompts/tests.md';

/** Each model lens's speciality. A new one is one prompt and one line here. */
export const MODEL_LENSES = new Map([
  ['correctness', correctness],
  ['data-flow', dataFlow],
  ['auth-crypto', authCrypto],
  ['runtime', runtime],
  ['supply-chain', supplyChain],
  ['tests', tests],
]);
