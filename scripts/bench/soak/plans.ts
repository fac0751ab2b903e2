import { hash } from 'node:crypto';
import { call, finish, report } from '../../../test/fixtures/messages-server.ts';

/** Each fault, and how many of 100 tasks get it. */
const FAULTS = {
  none: 46,
  'wrong fix': 8,
  'implementer refused': 4,
  'overloaded once': 4,
  'stream dropped': 4,
  'lens refused': 6,
  'implementer stalls': 4,
  'lens stalls': 4,
  'killed in a round': 5,
  'killed in a write': 7,
  'disk full in a round': 3,
  'disk full in a write': 5,
};
const WHEEL = Object.entries(FAULTS).flatMap(([fault, weight]) => Array<string>(weight).fill(fault));

export function planOf(seed: number, number: number) {
  const draw = (what: string) => hash('sha256', `${seed} ${number} ${what}`, 'buffer').readUInt32BE() / 2 ** 32;
  return {
    number,
    path: `src/part${number}.js`,
    added: `src/new/part${number}.js`,
    fault: WHEEL[Math.floor(draw('fault') * WHEEL.length)]!,
    /** How far into the step the kill or the full disk comes. */
    moment: draw('moment'),
    rollsBack: draw('rollback') < 0.5,
    /** What the scripted model really delivered, by which a `clear` is judged. */
    served: { finish: false, report: false, overload: false },
    onStall: () => {},
  };
}
export type Plan = ReturnType<typeof planOf>;

const REFUSED = { status: 400, message: 'a seeded fault' };

function stall(plan: Plan) {
  plan.onStall();
  return { cut: 'hang' };
}

function implement(plan: Plan, turn: number) {
  const { fault, path, added, served } = plan;
  if (turn === 0) return call('edit', { path, old: "'old'", new: fault === 'wrong fix' ? "'BROKEN'" : "'new'" });
  if (turn === 1) return call('write', { path: added, content: 'export {};\n' });
  if (fault === 'implementer refused') return REFUSED;
  if (fault === 'stream dropped') return { cut: 'drop' };
  if (fault === 'implementer stalls') return stall(plan);
  if (fault === 'overloaded once' && !served.overload) {
    served.overload = true;
    return { status: 500 };
  }
  served.finish = true;
  return finish('All tests pass.');
}

function review(plan: Plan, turn: number) {
  if (turn === 0) return call('read', { path: plan.path });
  if (plan.fault === 'lens refused') return REFUSED;
  if (plan.fault === 'lens stalls') return stall(plan);
  plan.served.report = true;
  return report();
}

/** The script of a messages server, which tells the tasks apart by their goals. */
export function scriptFor(plans: Plan[]) {
  const playing = (play: typeof implement | typeof review) => (request) => {
    const { messages } = request.body;
    const number = Number(/Mend part (\d+)/.exec(JSON.stringify(messages[0]))![1]);
    return play(plans[number]!, (messages.length - 1) / 2);
  };
  return { implementer: playing(implement), correctness: playing(review) };
}
