import { type Hash, hostOf, isLocal, type Locked } from '../../packages/package.ts';

/** `sha512-… sha1-…`, as all of npm's clients record it. */
export function integrityHashes(integrity = ''): Hash[] {
  return (integrity.match(/\S+/g) ?? []).map((value) => ({ of: value.split('-')[0]!, value }));
}

/** An address counts as a registry's only if it names this very package and version. */
export function originOf(name: string, version: string, address = ''): Pick<Locked, 'source' | 'registry' | 'own'> {
  if (!address) return {};
  const registry = hostOf(address);
  if (!registry && !/\.t(ar\.)?gz$/.test(address) && (isLocal(address) || !address.includes(':'))) return { own: true };
  const path = address
    .replace(/[#?].*/, '')
    .replace(/%2f/gi, '/')
    .replaceAll('%40', '@');
  const tarball = `${name.replace(/^@.*\//, '')}-${version}.tgz`;
  const isRegistry =
    (path.includes(`/${name}/-/`) && path.endsWith(`/${tarball}`)) || path.includes(`/download/${name}/${version}/`);
  return registry && isRegistry ? { registry } : { source: address };
}
