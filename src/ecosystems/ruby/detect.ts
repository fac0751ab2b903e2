import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Detected, Detection, Folder } from '../detection.ts';

export const detection: Detection = { manifests: ['Gemfile', 'Rakefile', '.rspec'], detect };

async function detect(folder: Folder): Promise<Detected[]> {
  const { root, path, files, tests, read, anyTestSays } = folder;
  if (tests.length === 0) return [];
  // Bundler writes its lockfile on first use, so without one the owner does not use it.
  const isBundled = files.includes('Gemfile') && (!root || existsSync(join(root, path, 'Gemfile.lock')));
  const check = (id: string, command: string, basis: Detected['basis']): Detected => ({
    id,
    run: isBundled ? `bundle exec ${command}` : command,
    basis,
  });
  const rakefile = (await read('Rakefile')) || (await read('rakefile')) || (await read('Rakefile.rb'));
  const specs = tests.filter((file) => /^spec\/.*_spec\.rb$/.test(file));
  const isMinitest =
    /minitest|test\/unit/.test(await read('spec/spec_helper.rb')) || (await anyTestSays(/minitest\/(autorun|spec)/));
  const usesRspec = specs.length > 0 && (files.includes('.rspec') || !isMinitest || /rspec/i.test(rakefile));
  const checks = usesRspec ? [check('rspec', 'rspec', 'standard')] : [];
  const others = tests.filter((file) => (usesRspec ? /^test\// : /^(test|spec)\//).test(file));
  if (others.length === 0) return checks;

  if (files.includes('bin/rails')) return [...checks, { id: 'rails-test', run: 'bin/rails test', basis: 'standard' }];
  const tasks = [...rakefile.matchAll(/TestTask\.(?:new|create)(?:[ (]+[:'"]?(?!do\b)(\w+))?/g)].map(
    ([, name]) => name ?? 'test',
  );
  const task = /\btask[ (]+[:'"]?test\b|\bHoe\.spec\b/.test(rakefile) || tasks.includes('test') ? 'test' : tasks[0];
  if (task) return [...checks, check('rake-test', `rake ${task}`, 'standard')];
  const top = others[0]!.split('/')[0];
  const script = `Dir["./${top}/**/{test_*,*_test,*_spec}.rb"].sort.each { |file| require file }`;
  return [...checks, check('ruby-test', `ruby -Ilib -I${top} -e '${script}'`, 'guessed')];
}
