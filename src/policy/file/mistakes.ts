import { diffChars } from 'diff';
import { findNodeAtLocation, type Node, type ParseError, printParseErrorCode } from 'jsonc-parser';
import * as z from 'zod';
import { shorten } from '../../record/text.ts';
import { PolicyFile } from './schema.ts';

/** A message without its full stop, and where in the text it belongs. */
export interface Mistake {
  offset: number;
  message: string;
}

/** Advice takes long to find, and only the first few of a file's mistakes are shown. */
export function advised(offset: number, what: string, advice: () => string): Mistake {
  return {
    offset,
    get message() {
      return `${what} ${advice()}`;
    },
  };
}

type Path = (string | number)[];

const SYNTAX: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  CommaExpected: 'A comma is missing before this',
  ColonExpected: 'A colon is missing after the key',
  CloseBraceExpected: 'A closing } is missing',
  CloseBracketExpected: 'A closing ] is missing',
  PropertyNameExpected: 'A key in double quotes is expected here',
  ValueExpected: 'A value is expected here',
  EndOfFileExpected: 'Text follows the end of the policy. Check the brackets before it',
  UnexpectedEndOfString: 'A closing " is missing',
  UnexpectedEndOfComment: 'A closing */ is missing',
  InvalidEscapeCharacter: 'A backslash in a string must be doubled. In paths, use /',
  InvalidCharacter: 'A string holds a control character. Write it as an escape, such as \\t',
};

export function syntaxMistake(text: string, { error, offset, length }: ParseError): Mistake {
  const found = shorten(text.slice(offset, offset + length), 40);
  const known = SYNTAX[printParseErrorCode(error)];
  if (known) return { offset, message: known };
  if (/^(?:<{7}|={7}|>{7})/.test(found)) return { offset, message: 'A merge conflict is unresolved. Resolve it' };
  if (found.startsWith('#')) return { offset, message: 'A comment begins with //, not #' };
  if (/^[^!-~]/.test(found) && !/^[\p{L}\p{P}]/u.test(found)) {
    const code = found.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0');
    return { offset, message: `The character U+${code} is not JSON. Retype this line` };
  }
  return {
    offset,
    message: `${found} is not JSON. Put keys and text in straight double quotes, and write true, false and numbers plainly`,
  };
}

/** JSON lets a later key silently replace an earlier one, which would drop its rules. */
export function treeMistakes(node: Node): Mistake[] {
  const keys = node.type === 'object' ? node.children!.map((property) => property.children![0]!) : [];
  const seen = new Set<unknown>();
  const repeated = keys.filter(({ value }) => seen.size === seen.add(value).size);
  const undecoded = node.type === 'string' && String(node.value).includes('\ufffd');
  return [
    ...repeated.map(({ offset, value }) => ({
      offset,
      message: `${JSON.stringify(value)} appears twice. Join the two`,
    })),
    ...(undecoded ? [{ offset: node.offset, message: 'This text is not UTF-8. Save the file as UTF-8' }] : []),
    ...(node.children ?? []).flatMap(treeMistakes),
  ];
}

function nearest(word: string, choices: string[]): string | undefined {
  const likeness = (choice: string) => {
    const common = diffChars(word.slice(0, 100), choice, { ignoreCase: true }).filter(
      (run) => !run.added && !run.removed,
    );
    return (2 * common.reduce((sum, run) => sum + run.value.length, 0)) / (word.length + choice.length);
  };
  const isNear = (choice: string) => likeness(choice) >= 0.55 || (word.length > 2 && choice.startsWith(word));
  return choices.filter(isNear).sort((a, b) => likeness(b) - likeness(a))[0];
}

export function suggestion(word: string, choices: string[]): string {
  const near = nearest(word, choices);
  return near ? `Did you mean "${near}"?` : `Use one of: ${choices.join(', ')}`;
}

interface Shape {
  properties?: Record<string, Shape>;
  items?: Shape;
}

function keyAdvice(key: string, path: Path): string {
  const root = z.toJSONSchema(PolicyFile, { io: 'input' }) as Shape;
  const shape = path.reduce<Shape | undefined>(
    (at, step) => (typeof step === 'number' ? at?.items : at?.properties?.[step]),
    root,
  );
  const here = shape?.properties ?? {};
  const homes = Object.keys(here).filter((name) => Object.hasOwn(here[name]!.properties ?? {}, key));
  if (homes.length > 0) return `It belongs inside ${homes.map((home) => `"${home}"`).join(' or ')}`;
  return suggestion(
    key,
    Object.keys(here).filter((name) => name !== '$schema'),
  );
}

const TYPES: Record<string, string> = {
  array: 'a list in [ ]',
  object: 'an object in { }',
  record: 'an object in { }',
  string: 'text in double quotes',
  number: 'a number without quotes',
  int: 'a whole number',
  boolean: 'true or false',
};

function nameOf(path: Path): string {
  return (
    path.map((step, at) => (typeof step === 'number' ? `[${step}]` : at ? `.${step}` : step)).join('') || 'The policy'
  );
}

export function schemaMistakes(root: Node, issue: z.core.$ZodIssue): Mistake[] {
  const path = issue.path as Path;
  const name = nameOf(path);
  const node = findNodeAtLocation(root, path);
  if (!node) {
    const parent = path.slice(0, -1);
    return [
      { offset: findNodeAtLocation(root, parent)!.offset, message: `${nameOf(parent)} needs "${path.at(-1)}". Add it` },
    ];
  }
  const at = (message: string) => [{ offset: node.offset, message }];
  switch (issue.code) {
    case 'unrecognized_keys': {
      const offsets = new Map(node.children!.map(({ offset, children }) => [children![0]!.value, offset]));
      return issue.keys.map((key) =>
        advised(offsets.get(key)!, `${JSON.stringify(nameOf([...path, key]))} is not a key of the policy.`, () =>
          keyAdvice(key, path),
        ),
      );
    }
    case 'invalid_value': {
      const choices = issue.values.map(String);
      if (typeof issue.values[0] === 'number') return at(`${name} must be the number ${choices.join(' or ')}`);
      if (node.type !== 'string') return at(`${name} must be one of: ${choices.map((one) => `"${one}"`).join(', ')}`);
      return [
        advised(node.offset, `${name} cannot be ${JSON.stringify(shorten(node.value, 40))}.`, () =>
          suggestion(node.value, choices),
        ),
      ];
    }
    case 'invalid_type':
      return at(`${name} must be ${TYPES[issue.expected] ?? issue.expected}`);
    case 'too_small':
      if (issue.origin === 'string' || issue.origin === 'array') return at(`${name} must not be empty`);
      return at(`${name} must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`);
    case 'too_big':
      return at(`${name} must be at most ${issue.maximum}`);
    default:
      return at(`${name}: ${issue.message}`);
  }
}
