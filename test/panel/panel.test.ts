import { describe } from 'vitest';
import { auditing } from './audit.ts';
import { limits } from './limits.ts';
import { sharedBrowser } from './panels.ts';
import { reviewing } from './review.ts';
import { states } from './states.ts';

// The model is scripted throughout. One file, because a browser costs more to start than most of these tests to run.
const panels = sharedBrowser();

describe('a review', () => {
  reviewing(panels);
});
describe('states', () => {
  states(panels);
});
describe('limits', () => {
  limits(panels);
});
describe('an audit', () => {
  auditing(panels);
});
