import { createHash, randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { link, mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { deflate, deflateSync } from 'node:zlib';
import { draftOf } from '../ledger/owner.ts';
import type { Checkout } from './checkout.ts';
import { missingObject, ObjectReader } from './object-reader.ts';
import { runGit, type GitCall } from './run.ts';
import { renameWhenFree } from '../base/locked-files.ts';
import { platform } from '../base/platform.ts';

/** `info/attributes` outranks every `.gitattributes`, so no file is converted on its way in or out. */
export const RAW_ATTRIBUTES = '* -text -filter -ident -working-tree-encoding !diff\n';

const SETTINGS = {
  'core.ignoreCase': 'false',
  'core.protectNTFS': String(platform().hasWindowsNames),
  'core.longPaths': 'true',
  'core.compression': '1',
  'core.bigFileThreshold': '512m',
  'gc.auto': '0',
  'index.version': '4',
  'index.skipHash': 'true',
};

/** Up to this size, the trips to Node's thread pool take longer than the work. */
const SMALL_OBJECT = 64 * 1024;

type ObjectType = 'blob' | 'tree' | 'commit' | 'tag';

/** A private bare repository of raw bytes. It is made on first use, and knows none of the user's configuration. */
export class Store {
  readonly dir: string;
  readonly checkout: Checkout;
  /** Git's latest answers about trees, by the call. */
  readonly answers = new Map<string, Buffer>();
  #made: Promise<void> | undefined;
  #reader: ObjectReader | undefined;

  constructor(dir: string, checkout: Checkout) {
    this.dir = dir;
    this.checkout = checkout;
  }

  async run(args: string[], call: GitCall = {}): Promise<{ output: Buffer; status: number }> {
    await this.#ready();
    return runGit(args, { cwd: this.dir, ...call, env: { ...environment(this.dir), ...call.env } });
  }

  async git(args: string[], call?: GitCall): Promise<Buffer> {
    return (await this.run(args, call)).output;
  }

  async read(oid: string): Promise<Buffer> {
    if (!/^[0-9a-f]+$/.test(oid)) throw missingObject(JSON.stringify(oid));
    await this.#ready();
    if (!this.#reader || this.#reader.ended) this.#reader = new ObjectReader(this.dir, environment(this.dir));
    return this.#reader.read(oid);
  }

  idOf(type: ObjectType, bytes: Uint8Array): string {
    return createHash(this.checkout.objectFormat).update(`${type} ${bytes.length}\0`).update(bytes).digest('hex');
  }

  /** What stands for no object. */
  get noOid(): string {
    return '0'.repeat(this.idOf('blob', new Uint8Array()).length);
  }

  /** Writes a loose object without starting git, which would cost more than the rest of a small change. */
  async write(type: ObjectType, bytes: Uint8Array, objects = join(this.dir, 'objects')): Promise<string> {
    await this.#ready();
    const oid = this.idOf(type, bytes);
    const file = join(objects, oid.slice(0, 2), oid.slice(2));
    // A power cut can leave an empty object, which is written again.
    if (statSync(file, { throwIfNoEntry: false })?.size) {
      // Clean-up spares recent objects.
      utimesSync(file, new Date(), new Date());
      return oid;
    }
    const whole = Buffer.concat([Buffer.from(`${type} ${bytes.length}\0`), bytes]);
    const isSmall = whole.length < SMALL_OBJECT;
    const packed = isSmall ? deflateSync(whole, { level: 1 }) : await promisify(deflate)(whole, { level: 1 });
    const temporary = join(dirname(file), `tmp_obj_${randomBytes(6).toString('hex')}`);
    mkdirSync(dirname(file), { recursive: true });
    try {
      if (isSmall) writeFileSync(temporary, packed);
      else await writeFile(temporary, packed);
      // A snapshot writes many small objects, and waiting for each would take most of its time.
      if (platform().locksOpenFiles) await renameWhenFree(temporary, file);
      else renameSync(temporary, file);
    } catch (error) {
      await rm(temporary, { force: true });
      throw error;
    }
    return oid;
  }

  /** Gives `work` a private folder, and removes it afterwards. */
  async withTemporaryFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
    await this.#ready();
    const folder = draftOf(join(this.dir, 'work'));
    await mkdir(folder, { recursive: true });
    try {
      return await work(folder);
    } finally {
      await rm(folder, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  async close(): Promise<void> {
    this.answers.clear();
    await this.#reader?.close();
  }

  #ready(): Promise<void> {
    return (this.#made ??= create(this.dir, this.checkout).catch((error: unknown) => {
      this.#made = undefined;
      throw error;
    }));
  }
}

function environment(gitDir: string): NodeJS.ProcessEnv {
  const settings = Object.entries(SETTINGS).flatMap(([key, value], at): [string, string][] => [
    [`GIT_CONFIG_KEY_${at}`, key],
    [`GIT_CONFIG_VALUE_${at}`, value],
  ]);
  return {
    PATH: process.env.PATH,
    SystemRoot: process.env.SystemRoot,
    HOME: gitDir,
    LC_ALL: 'C',
    GIT_DIR: gitDir,
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_ATTR_NOSYSTEM: '1',
    GIT_CONFIG_GLOBAL: '/dev/null',
    GIT_CONFIG_COUNT: String(settings.length / 2),
    ...Object.fromEntries(settings),
  };
}

async function create(dir: string, checkout: Checkout): Promise<void> {
  if (existsSync(dir)) return;
  const draft = draftOf(dir);
  await mkdir(join(draft, 'info'), { recursive: true, mode: 0o700 });
  try {
    const init = ['init', '-q', '--bare', '--template=', `--object-format=${checkout.objectFormat}`];
    await runGit(init, { cwd: draft, env: environment(draft) });
    await writeFile(join(draft, 'info', 'attributes'), RAW_ATTRIBUTES);
    await seed(join(checkout.gitDir, 'objects', 'pack'), join(draft, 'objects', 'pack'));
    await renameWhenFree(draft, dir);
  } catch (error) {
    await rm(draft, { recursive: true, force: true });
    // Another process may have made it first.
    if (!existsSync(dir)) throw error;
  }
}

/** Hard links to the user's packs spare the first snapshot most of its writing and, unlike alternates, survive `git gc`. */
async function seed(from: string, to: string): Promise<void> {
  for (const name of await readdir(from).catch(() => [])) {
    const pack = /^(pack-\w+)\.idx$/.exec(name)?.[1];
    if (pack === undefined) continue;
    try {
      for (const ending of ['.pack', '.idx']) await link(join(from, pack + ending), join(to, pack + ending));
      await writeFile(join(to, `${pack}.keep`), '');
    } catch {
      // On another file system there are no hard links, and the snapshot writes the objects itself.
      await rm(join(to, `${pack}.pack`), { force: true });
    }
  }
}
