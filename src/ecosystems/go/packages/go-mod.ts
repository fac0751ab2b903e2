import { splitLines } from '../../../record/text.ts';
import type { Manifest } from '../../packages/package.ts';

export function read(text: string): Manifest {
  const manifest: Manifest = { declared: [] };
  let block: string | undefined;
  for (const [index, written] of splitLines(text).entries()) {
    const line = index + 1;
    // Go takes it for a space, and editors and diffs show it as the end of a line.
    if (written.includes('\r')) throw new Error(`line ${line} holds a carriage return that does not end it`);
    const words = written.replace(/\/\/.*/, '').match(/[()]|[^\s"`()]+/g) ?? [];
    if (words.length === 0 || /^(\w+ \( )?\)$/.test(words.join(' '))) {
      if (words.length === 1) block = undefined;
      continue;
    }
    if (words.length === 2 && words[1] === '(') {
      block = words[0];
      continue;
    }
    const [verb, name, ...rest] = block ? [block, ...words] : words;
    const malformed = () => new Error(`line ${line} is not a complete ${verb} directive`);
    if (!/^[a-z]+$/.test(verb ?? '')) throw new Error(`line ${line} is no directive`);
    if (verb === 'module') manifest.name = name;
    if (verb === 'require') {
      const [spec] = rest;
      if (!name || !spec || rest.length > 1) throw malformed();
      manifest.declared.push({ name, spec, line, role: /\/\/\s*indirect\b/.test(written) ? 'indirect' : 'runtime' });
    }
    if (verb === 'replace') {
      const target = rest.includes('=>') ? rest.slice(rest.indexOf('=>') + 1) : [];
      if (!name || target.length === 0) throw malformed();
      const spec = target.join(' ');
      manifest.declared.push({ name, spec, line, role: 'override', source: target[0] === name ? undefined : spec });
    }
  }
  if (block) throw new Error(`its ${block} block is not closed`);
  return manifest;
}
