/** What a front end can do with no checkout. */
export { doctor, forSharing } from './doctor.ts';
export { createSample, isSample, SAMPLE_BRIEF } from '../supervisor/sample.ts';
export { type Diagnosis, examineSandbox } from '../sandbox/doctor.ts';
