import { findNodeAtLocation, getNodeValue, type Node, type ParseError, parseTree } from 'jsonc-parser';
import { decode } from '../../base/decode.ts';
import { Failure } from '../../record/failure.ts';
import { count } from '../../record/text.ts';
import { advised, type Mistake, schemaMistakes, suggestion, syntaxMistake, treeMistakes } from './mistakes.ts';
import { BUILT_IN_LENSES, POLICY_VERSION, PolicyFile } from './schema.ts';

export interface PolicySource {
  /** Shown in errors and rules. */
  name: string;
  bytes: Uint8Array;
}

interface Options {
  isUsers?: boolean;
  customLenses?: string[];
}

const MOST_SHOWN = 5;
const LARGEST_KB = 100;
const REPOSITORY_ONLY = [['checks'], ['setup'], ['paths', 'reveal']];

function versionMistakes(root: Node): Mistake[] {
  const node = findNodeAtLocation(root, ['version']);
  if (node?.type !== 'number' || node.value <= POLICY_VERSION) return [];
  const message = `This policy has version ${node.value}, and this Countersign reads version ${POLICY_VERSION}. Update Countersign`;
  return [{ offset: node.offset, message }];
}

function userMistakes(root: Node): Mistake[] {
  return REPOSITORY_ONLY.flatMap((path) => {
    const message = `Your own policy can only tighten a repository's. Move "${path.join('.')}" to the repository's policy`;
    const node = findNodeAtLocation(root, path);
    return node ? [{ offset: node.parent!.offset, message }] : [];
  });
}

function lensMistakes(root: Node, { risks = [] }: PolicyFile, customLenses: string[]): Mistake[] {
  const known = [...BUILT_IN_LENSES, ...customLenses];
  return risks.flatMap(({ lenses = [] }, risk) =>
    lenses.flatMap((lens, at) => {
      if (known.includes(lens)) return [];
      const { offset } = findNodeAtLocation(root, ['risks', risk, 'lenses', at])!;
      return [
        advised(offset, `There is no lens "${lens}", built in or in .countersign/lenses.`, () =>
          suggestion(lens, known),
        ),
      ];
    }),
  );
}

/**
 * Reads one policy file whole, or throws a Failure with the line of each mistake. Without `customLenses`, the file may
 * name any lens: it is not from the tree that holds them.
 */
export function readPolicyFile(source: PolicySource, options: Options = {}): PolicyFile {
  const refuse = (what: string) => new Failure('usage', 'bad-policy', `${source.name} ${what}.`);
  if (source.bytes.length > LARGEST_KB * 1000)
    throw refuse(`is larger than ${LARGEST_KB} kB. Replace long lists of paths with patterns`);
  if (decode(source.bytes).includes('\0')) throw refuse('holds NUL characters. Save it as UTF-8');
  try {
    return parsePolicy(source, options);
  } catch (error) {
    throw error instanceof RangeError ? refuse('is nested too deeply to be read. Check its brackets') : error;
  }
}

function parsePolicy({ name, bytes }: PolicySource, { isUsers = false, customLenses }: Options): PolicyFile {
  const text = decode(bytes);
  const failure = (mistakes: Mistake[]) => {
    const lines = mistakes
      .toSorted((a, b) => a.offset - b.offset)
      .slice(0, MOST_SHOWN)
      .map(({ offset, message }) => {
        const line = text.slice(0, offset).split(/\r\n?|\n/).length;
        return `${name}, line ${line}: ${message}${message.endsWith('?') ? '' : '.'}`;
      });
    if (mistakes.length > MOST_SHOWN) lines.push(`And ${count(mistakes.length - MOST_SHOWN, 'more mistake')}.`);
    return new Failure('usage', 'bad-policy', lines.join('\n'));
  };

  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  // The errors after the first are mostly its echoes.
  if (errors[0]) throw failure([syntaxMistake(text, errors[0])]);
  if (!root)
    throw failure([{ offset: 0, message: 'The file holds no policy. Write {} for the defaults, or delete it' }]);
  const newer = versionMistakes(root);
  if (newer.length > 0) throw failure(newer);
  const unclear = treeMistakes(root);
  if (unclear.length > 0) throw failure(unclear);

  const parsed = PolicyFile.safeParse(getNodeValue(root));
  const mistakes = [
    ...(parsed.error?.issues.flatMap((issue) => schemaMistakes(root, issue)) ?? []),
    ...(isUsers ? userMistakes(root) : []),
    ...(parsed.data && customLenses ? lensMistakes(root, parsed.data, customLenses) : []),
  ];
  if (!parsed.success || mistakes.length > 0) throw failure(mistakes);
  return parsed.data;
}
