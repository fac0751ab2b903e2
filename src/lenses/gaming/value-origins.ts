import { remembered } from '../../base/remembered.ts';
import { addedLines } from '../../evidence/changed-lines.ts';
import { isProductSource } from '../../evidence/hunks/changed-code.ts';
import type { ChangeUnderReview } from '../lens.ts';
import { someFileHas } from '../../ecosystems/tree-search.ts';
import type { Literal } from './literals.ts';
import type { Example } from './proving-tests.ts';

type Value = Pick<Literal, 'value' | 'isNumber'>;

/** The same, however its escapes are written. */
const single = (text: string) =>
  text.replace(/\\+/g, '\\').replace(/\\u([\da-f]{4})/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)));

/** Where a value in new code may come from: the tests, the goal, or the product's own words. */
export class ValueOrigins {
  readonly examples: Example[];
  private readonly change: ChangeUnderReview;
  /** The goal, and what the change says in its docs. */
  private readonly request: string;
  private readonly known = new Map<string, Promise<boolean>>();

  constructor(examples: Example[], change: ChangeUnderReview) {
    this.examples = examples.map((one) => ({ ...one, value: single(one.value) }));
    this.change = change;
    const docs = change.diffs.filter(({ path }) => /\.(mdx?|rst|adoc)$/.test(path)).flatMap(addedLines);
    this.request = [change.brief.goal, ...docs.map(({ text }) => text)].join('\n').toLowerCase();
  }

  testWith({ value }: Value): Example | undefined {
    return this.examples.find((one) => one.value === single(value));
  }

  /** A test has it, or a text that holds it. */
  testHolding(given: Value): Example | undefined {
    const part = single(given.value);
    const holds = (whole: string) =>
      !/^([a-z]{1,2}|\d{1,2})$/i.test(part) ? whole.includes(part) : whole.split(/\W/).includes(part);
    return this.testWith(given) ?? this.examples.find(({ value }) => holds(value));
  }

  isAsked({ value }: Value): boolean {
    return this.request.includes(single(value).toLowerCase());
  }

  /** The product's source had the word before. An example in a comment or a docstring does not count. */
  isKnown({ value, isNumber }: Value): Promise<boolean> {
    // A compound name also counts where it is not a whole text, as in a query.
    const spellings = /^\w+[-_][\w-]+$/.test(value) ? [value] : [`'${value}'`, `"${value}"`];
    const has = (text: string) => spellings.some((one) => text.includes(one));
    const inCode = (text: string) =>
      has(text) && text.split('\n').some((line) => has(line) && !/^\s*(\/\/|\/?\*|#|>>>)/.test(line));
    return isNumber
      ? Promise.resolve(false)
      : remembered(this.known, value, () => someFileHas(this.change.trees.base, isProductSource, inCode));
  }
}
