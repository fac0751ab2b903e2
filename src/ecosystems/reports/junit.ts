import { XMLParser } from 'fast-xml-parser';
import type { ReportedTest } from './format.ts';

interface Element {
  name: string;
  attributes: Record<string, string | undefined>;
  children: Element[];
  text: string;
}

const parser = new XMLParser({
  preserveOrder: true,
  ignoreAttributes: false,
  attributeNamePrefix: '',
  parseTagValue: false,
  // Entities are decoded below: a report has no use for a DOCTYPE's, and the parser caps how many it expands.
  processEntities: false,
});

const ENTITIES: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };

/** XML cannot hold the escape character, so pytest, Surefire and Gradle each spell it in their own way. */
const SPELLED_COLOUR = /(?:#x1B|&(?:amp)?#27;|\?)\[[\d;]*m/g;

export function isJunit(text: string): boolean {
  return /<testsuites?[\s/>]/.test(text.slice(0, 2000));
}

/** JUnit XML as Surefire, Gradle, pytest, node:test and most others write it. Throws unless it is well formed. */
export function readJunit(text: string): ReportedTest[] {
  return testsIn(elementsOf(parser.parse(text.trimStart(), true)), []);
}

function testsIn(elements: Element[], suites: string[]): ReportedTest[] {
  return elements.flatMap((element): ReportedTest[] => {
    const { name = '', classname = '', file } = element.attributes;
    if (element.name === 'testsuites') return testsIn(element.children, suites);
    if (element.name === 'testsuite') return testsIn(element.children, [...suites, name]);
    // pytest writes a case without a name for the test in which it is interrupted.
    if (element.name !== 'testcase' || !(name || classname)) return [];
    const [fault, ...more] = element.children.filter((child) => child.name === 'failure' || child.name === 'error');
    // Subtests and soft assertions each add one. They lead, so that a new one shows in a message that is cut.
    const others = more.map(({ attributes }) => `Also fails: ${attributes.message?.split('\n')[0] ?? ''}\n`).join('');
    const skipped = element.children.find((child) => child.name === 'skipped');
    const told = skipped ?? fault;
    // node:test gives every test the class `test`, and says where it belongs by nesting suites.
    const owners = classname === 'test' ? suites : [classname];
    return [
      {
        file,
        titles: [...owners, name].filter(Boolean),
        outcome: skipped ? 'skipped' : fault ? 'failed' : 'passed',
        message: told && `${others}${told.attributes.message ?? ''}\n${told.text}`.replace(SPELLED_COLOUR, '').trim(),
      },
    ];
  });
}

function elementsOf(nodes: Record<string, unknown>[]): Element[] {
  return nodes.flatMap(({ ':@': attributes = {}, ...node }) =>
    Object.entries(node).flatMap(([name, content]) => {
      if (!Array.isArray(content)) return [];
      const children = content as Record<string, unknown>[];
      const decoded = Object.entries(attributes as Record<string, string>).map(([key, value]) => [key, decode(value)]);
      const text = children.map((child) => (typeof child['#text'] === 'string' ? decode(child['#text']) : '')).join('');
      return [{ name, attributes: Object.fromEntries(decoded), children: elementsOf(children), text }];
    }),
  );
}

function decode(text: string): string {
  return text.replace(/&(?:(lt|gt|amp|quot|apos)|#(\d{1,6}|x[\da-fA-F]{1,5}));/g, (_, name?: string, code?: string) =>
    name ? ENTITIES[name]! : String.fromCodePoint(Number(`0${code}`)),
  );
}
