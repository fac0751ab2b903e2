// Random sequences of commands on a real checkout, beside a model of what the person has chosen.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { listWith, threeHunks } from '../../fixtures/three-hunks.ts';

const SEQUENCES = Number(process.env.SEQUENCE_CASES ?? 4);
const SEED = Number(process.env.SEQUENCE_SEED ?? 1);
const ALL = [0, 1, 2];

const finished = async (started) => (await started).done;

/** The model: `chosen` and `written` are positions of hunks, and `undo` holds what each rollback found. */
const STEPS = {
  accept: ['accept', ({ api, id }) => api.accept({ id }), accepted],
  rollback: ['rollback', ({ api, id }) => api.rollback({ id }), (model) => rolledBack(model, [])],
  rollBackHunk: [
    'rollback',
    ({ api, id, hunks }, at, { written }) => api.rollback({ id, hunks: [hunks[written[at % written.length] ?? at]] }),
    (model, at) => rolledBack(model, model.written.toSpliced(at % model.written.length, 1)),
  ],
  leaveOut: [
    'select',
    ({ api, id, hunks }, at) => api.selectHunks({ id, hunks: [hunks[at]], chosen: false }),
    ({ chosen }, at) => ({ chosen: chosen.filter((one) => one !== at) }),
  ],
  takeIn: [
    'select',
    ({ api, id, hunks }, at) => api.selectHunks({ id, hunks: [hunks[at]], chosen: true }),
    ({ chosen }, at) => ({ chosen: ALL.filter((one) => one === at || chosen.includes(one)) }),
  ],
  reject: ['reject', ({ api, id }) => api.reject({ id }), () => ({ undo: [] })],
  reopen: ['reopen', ({ api, id }) => api.reopen({ id })],
  recheck: ['recheck', ({ api, id }) => finished(api.recheck({ id })), () => ({ undo: [] })],
  redo: ['redo', ({ api, id }) => finished(api.redo({ id })), () => ({ undo: [] })],
  resume: ['resume', ({ api, id }) => finished(api.resume({ id })), () => ({ undo: [] })],
  sendBack: ['send-back', ({ api, id }) => finished(api.sendBack({ id, note: 'Again.' })), () => ({ undo: [] })],
  retry: ['retry', ({ api, id }) => finished(api.retry({ id }))],
  stop: ['stop', ({ api, id }) => api.stop({ id })],
  note: ['note', ({ api, id }) => api.note({ id, text: 'Late.' })],
  comment: ['comment', ({ api, id }) => api.comment({ id, text: 'Hm.' })],
};

function rolledBack({ written, undo }, left) {
  return { written: left, undo: [...undo, written] };
}

/** Accepting undoes the last rollback, unless the person has since chosen other hunks. */
function accepted({ chosen, undo }) {
  return undo[0]?.join() === chosen.join()
    ? { written: undo.at(-1), undo: undo.slice(0, -1) }
    : { written: chosen, undo: [] };
}

const likely = [
  'accept',
  'accept',
  'accept',
  'rollback',
  'rollBackHunk',
  'rollBackHunk',
  'leaveOut',
  'leaveOut',
  'reopen',
];
const step = fc.tuple(fc.constantFrom(...Object.keys(STEPS), ...likely), fc.constantFrom(...ALL));
const sequences = await fc.sample(fc.array(step, { minLength: 30, maxLength: 30 }), {
  numRuns: SEQUENCES,
  seed: SEED,
  unbiased: true,
});

test.each(sequences.map((steps, number) => ({ steps, number })))(
  'sequence $number: an offered action succeeds, any other is refused, and what is written is what was chosen',
  async ({ steps }) => {
    const opened = await threeHunks({ addsFile: false });
    const { api, id, read } = opened;
    let model = { chosen: ALL, written: [], undo: [] };
    const played = [];
    for (const [name, at] of steps) {
      const [action, run, next] = STEPS[name];
      const before = await api.show({ id });
      const isOffered = before.actions.includes(action);
      const failure = await run(opened, at, model).then(
        () => undefined,
        (error) => error,
      );
      played.push(`${name} ${at}${isOffered ? '' : ' (refused)'}`);

      expect(failure?.kind ?? failure, `${played.join(', ')}: ${failure?.message}`).toBe(
        isOffered ? undefined : 'refused',
      );
      if (isOffered) model = { ...model, ...next?.(model, at) };
      else expect((await api.show({ id })).events, played.join(', ')).toBe(before.events);
      expect(read('list.txt'), played.join(', ')).toBe(listWith(...model.written));
    }
  },
);
