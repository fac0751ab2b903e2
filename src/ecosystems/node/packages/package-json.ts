import { findNodeAtLocation, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { SourceText } from '../../syntax/node.ts';
import type { Declared, Manifest, Role } from '../../packages/package.ts';
import { splitAtVersion } from './descriptor.ts';

const SECTIONS: [path: string[], role: Role][] = [
  [['dependencies'], 'runtime'],
  [['optionalDependencies'], 'runtime'],
  [['devDependencies'], 'development'],
  [['peerDependencies'], 'peer'],
  [['overrides'], 'override'],
  [['resolutions'], 'override'],
  [['pnpm', 'overrides'], 'override'],
];

/** An address, a path, a tarball or GitHub's `owner/repository` shorthand. */
const SOURCE = /^(?!npm:|jsr:|catalog:|patch:)([\w+]+:|git@|\.{0,2}\/|[\w.-]+\/[\w.-]+(#|$)|.*\.t(ar\.)?gz$)/;

export function read(text: string): Manifest {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors);
  const file = new SourceText(text);
  const [error] = errors;
  if (error) throw new Error(`${printParseErrorCode(error.error)} on line ${file.lineAt(error.offset)}`);
  if (root?.type !== 'object') throw new Error('it is not a JSON object');

  function entries(section: Node, role: Role, parent?: string): Declared[] {
    return (section.children ?? []).flatMap(({ children: [key, value] = [] }): Declared[] => {
      if (!key || !value) return [];
      const name = key.value === '.' && parent ? parent : String(key.value);
      if (role === 'override' && value.type === 'object') return entries(value, role, name);
      // `//` is the customary key of a comment.
      if (name.startsWith('//')) return [];
      if (value.type !== 'string')
        throw new Error(`the version of ${name} on line ${file.lineAt(key.offset)} is not text`);
      const spec = String(value.value);
      if (spec.startsWith('workspace:')) return [];
      const source = SOURCE.test(spec) ? spec : undefined;
      const aliasOf = /^npm:[@a-z]/i.test(spec) ? splitAtVersion(spec.slice('npm:'.length))[0] : undefined;
      return [{ name, spec, role, line: file.lineAt(key.offset), source, aliasOf }];
    });
  }

  // Of two sections with one name, npm reads the last.
  const lastFirst = { ...root, children: root.children?.toReversed() };
  const declared = SECTIONS.flatMap(([path, role]) => {
    const section = findNodeAtLocation(lastFirst, path);
    return section?.type === 'object' ? entries(section, role) : [];
  });
  const name = findNodeAtLocation(lastFirst, ['name']);
  return { name: name?.type === 'string' ? String(name.value) : undefined, declared };
}
