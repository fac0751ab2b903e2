import { addTo } from '../../../base/group-by.ts';
import type { SyntaxNode } from '../../../ecosystems/syntax/node.ts';
import { type Check, type Checks, isValidatorName } from './checks.ts';
import { dataOf, sanitized, mapData, related, type Value } from './tainted-value.ts';
import type { Reader } from './reader.ts';

/** A condition, or a call that throws on a bad value. */
interface Guard {
  test: SyntaxNode;
  governs: SyntaxNode;
  /** Whether it also protects what comes after it. Worked out when first needed. */
  stopsFlow?: boolean;
}

const LEAVING = /^(?:return|throw|raise|continue|break|assert|delete)_statement$|^assignment/;
const LEAVING_CALL = /^(?:exit|abort|fail|die|error_exit|throw\w*|raise\w*)$/;
/** Only so many guards before a place are looked at, which keeps the cost of a long function linear. */
const MOST_GUARDS = 200;

/** Knows which checks have been made by the time that a node runs. */
export class Guards {
  private readonly reader: Reader;
  private readonly checks: Checks;
  private readonly byUnit = new Map<string, Guard[]>();

  constructor(reader: Reader, checks: Checks) {
    this.reader = reader;
    this.checks = checks;
    const { program, names } = reader;
    const throwing = new Set(
      program.root.findAll('throw_statement', 'raise_statement').map((node) => program.functionOf(node)),
    );
    const assertions = program.calls.filter(({ node, method, callee }) => {
      const alone =
        (node.parent?.type.startsWith('await') ? node.parent : node).parent?.type === 'expression_statement';
      if (!alone) return false;
      const fn = names.localFunction(callee);
      return (
        (fn && throwing.has(fn)) || /^(?:assert|invariant|ok|relative_to)$/.test(method) || isValidatorName(method)
      );
    });
    const guards = [
      ...program.branches,
      ...assertions.map(({ node }) => ({ test: node, governs: node, stopsFlow: true })),
    ];
    for (const guard of guards.toSorted((a, b) => a.governs.start - b.governs.start)) {
      addTo(this.byUnit, names.unitOf(guard.test), { ...guard });
    }
  }

  /** Every condition and assertion of the file. */
  tests(): SyntaxNode[] {
    return [...this.byUnit.values()].flat().map((guard) => guard.test);
  }

  /** Adds to each tainted of `value` the checks that it has passed at `node`. */
  apply(value: Value, node: SyntaxNode): Value {
    if (value.every((piece) => typeof piece === 'string')) return value;
    const passed = this.before(node).map((check) => ({
      check,
      data: check.subjects.flatMap((subject) => dataOf(this.reader.value(subject))),
    }));
    if (passed.length === 0) return value;
    return mapData(value, (tainted) => {
      const own = passed.filter(({ data }) =>
        data.some((checked) => related(checked, tainted) && (checked.decoded || !tainted.decoded)),
      );
      return sanitized(
        tainted,
        own.map(({ check }) => check),
      );
    });
  }

  private before(node: SyntaxNode): Check[] {
    const units = new Set<string>();
    for (let at: SyntaxNode | undefined = node; at; at = at.parent) units.add(this.reader.names.unitOf(at));
    return [...units].flatMap((unit) => {
      const all = this.byUnit.get(unit) ?? [];
      const end = firstAfter(all, node.start);
      return all.slice(Math.max(0, end - MOST_GUARDS), end).flatMap((guard) => {
        if (guard.test.contains(node)) return [];
        const checks = this.checks.in(guard.test);
        return checks.length > 0 && (guard.governs.contains(node) || this.stopsFlow(guard)) ? checks : [];
      });
    });
  }

  /** A branch that only logs protects nothing after it. One that leaves or replaces the value does. */
  private stopsFlow(guard: Guard): boolean {
    if (guard.stopsFlow === undefined) {
      guard.stopsFlow = /^(?:return|assign|variable)/.test(guard.governs.parent?.type ?? '');
      guard.governs.walk((node) => {
        const callee = node.role === 'function' ? node.text.split('.').at(-1)! : '';
        guard.stopsFlow ||= LEAVING.test(node.type) || LEAVING_CALL.test(callee);
        return !guard.stopsFlow;
      });
    }
    return guard.stopsFlow;
  }
}

function firstAfter(guards: Guard[], offset: number): number {
  let [low, high] = [0, guards.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (guards[middle]!.governs.start <= offset) low = middle + 1;
    else high = middle;
  }
  return low;
}
