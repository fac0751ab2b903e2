import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { namesIn } from '../../base/files.ts';
import { findProgram } from '../../sandbox/shell.ts';
import type { Detected, Detection, Folder } from '../detection.ts';

const GRADLE_FILES = ['settings.gradle', 'settings.gradle.kts', 'build.gradle', 'build.gradle.kts'];

export const detection: Detection = { manifests: ['pom.xml', ...GRADLE_FILES], detect };

async function detect(folder: Folder): Promise<Detected[]> {
  const { files, root, path } = folder;
  const hasGradle = GRADLE_FILES.some((name) => files.includes(name));
  const hasUsed = (name: string) => root !== undefined && existsSync(join(root, path, name));
  if (files.includes('pom.xml') && !(hasGradle && hasUsed('.gradle') && !hasUsed('target'))) {
    const program = await launcher(folder, 'mvn', '.mvn/wrapper/maven-wrapper.properties', join(homedir(), '.m2'));
    return [{ id: 'maven-test', run: `${program} --batch-mode --offline --fail-at-end test`, basis: 'standard' }];
  }
  if (!hasGradle) return [];
  const home = process.env.GRADLE_USER_HOME ?? join(homedir(), '.gradle');
  const program = await launcher(folder, 'gradle', 'gradle/wrapper/gradle-wrapper.properties', home);
  // Without its last results, a test task is never up to date.
  const run = `${program} --offline --no-daemon --no-build-cache --continue cleanTest test`;
  return [{ id: 'gradle-test', run, basis: 'standard' }];
}

/** The wrapper, unless it would have to download its distribution and the machine has the tool. */
async function launcher(
  { files, read, root }: Folder,
  tool: string,
  properties: string,
  home: string,
): Promise<string> {
  if (!files.includes(`${tool}w`)) return tool;
  const name = /^distributionUrl\s*=.*\/([^/]+?)(-bin|-all)?\.zip/m.exec(await read(properties))?.[1];
  const dists = join(home, 'wrapper', 'dists');
  // A download that failed leaves its folder, with only a lock and a part in it.
  const isUnpacked = (dist: string) =>
    namesIn(dists, dist).some((hash) =>
      namesIn(dists, `${dist}/${hash}`).some((one) => !/\.(lck|part|zip)$/.test(one)),
    );
  const isFetched = namesIn(dists).some((dist) => dist.replace(/-(bin|all)$/, '') === name && isUnpacked(dist));
  return root && !isFetched && findProgram(tool) ? tool : `./${tool}w`;
}
