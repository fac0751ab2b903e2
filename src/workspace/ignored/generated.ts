/** Judges ignored files that the tree refers to and no ecosystem knows: is one made from something that differs? */
import { posix } from 'node:path';
import { statOf } from '../../base/files.ts';
import type { Project } from '../../ecosystems/environment.ts';
import { isProse } from '../../ecosystems/projects.ts';
import type { RepoPath } from '../../record/path.ts';
import type { GeneratorScript } from './generator-script.ts';

const CODE = /\.([cm]?[jt]sx?|pyi?|rb|rs|go|java|kt|php|c|cc|cpp|h|hpp|css)$/;
const COMPILED =
  /\.(a|so(\.\d+)*|dylib|dll|exe|class|jar|wasm|node|bundle)$|[.-](min|bundle|umd)\.[cm]?js$|(^|\/)bundle\.js$/;
const OUTPUT_FOLDER = /^[._]?(dist|build|built|out|output|lib|bin|target|release|compiled|obj)([-_.]\w+)?$/i;

const GENERATOR = /(^|[/_.-])(gen|generate|codegen|build)[\w-]*[./]/;

export const stemOf = (path: RepoPath) => posix.basename(path).replace(/(?<=.)\..*/, '');

export const isCode = (path: RepoPath) => CODE.test(path);

/** A program, a library or a bundle, or a folder of the kind that builds write. Any source may have gone into it. */
export function isBuilt(root: string, path: RepoPath, files: RepoPath[]): boolean {
  const isProgram = (file: RepoPath) => !posix.extname(file) && Boolean((statOf(root, file)?.mode ?? 0) & 0o100);
  if (files.slice(0, 2000).some((file) => COMPILED.test(file) || isProgram(file))) return true;
  return OUTPUT_FOLDER.test(posix.basename(path)) && files.some(isCode);
}

/**
 * A differing file that it seems to be made from. Generated code is named after its input, as `a_pb2.py` after
 * `a.proto`, or a script names both.
 */
export async function changedInput(
  {
    files,
    referrers,
    built,
    writer,
  }: { files: RepoPath[]; referrers: RepoPath[]; built: boolean; writer?: GeneratorScript },
  project: Project,
): Promise<RepoPath | undefined> {
  const mayBeMade = built || files.some((file) => isCode(file) || /\.(mo|json)$/.test(file));
  if (!mayBeMade && !writer) return undefined;
  const sources = (await project.differing()).filter((file) => !isProse(file) && !project.isTest(file));
  if (built) return sources[0];
  const read = writer && sources.find((file) => writer.reads(file));
  if (read !== undefined || !mayBeMade) return read;
  const stems = new Set(
    files.flatMap((file) => [stemOf(file), stemOf(file).replace(/_(pb2?|grpc|gen|generated|string)(_\w+)?$/, '')]),
  );
  const namesake = sources.find((file) => stems.has(stemOf(file)) && !/^(__init__|index|mod)$/.test(stemOf(file)));
  if (namesake) return namesake;
  const endings = new Set(files.map((file) => posix.extname(file)));
  const scripts = referrers.filter((file) => !project.isTest(file));
  const generator = sources.find((file) => scripts.includes(file) && GENERATOR.test(file));
  if (generator) return generator;
  const inputs = sources.filter((file) => !isCode(file) || !endings.has(posix.extname(file)));
  for (const script of inputs.length > 0 ? scripts : []) {
    const text = (await project.tree.readText(script)) ?? '';
    const named = inputs.find((file) => text.includes(posix.basename(file)));
    if (named) return named;
  }
  return undefined;
}
