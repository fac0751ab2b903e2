import { copyFileSync, mkdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { PYTHON_ENVIRONMENT, RUNNER_PACKAGES } from '../../../scripts/setup/toolchains.mjs';
import { project } from '../../fixtures/runners.ts';
import { setEnvironment } from '../../fixtures/sandbox.ts';
import { SLOW } from '../../fixtures/slow.ts';
import { itWith } from '../../fixtures/toolchains.ts';

/** Runs the detected check, and then its narrow form for the first test that passes. */
async function expectRead(run, expected, { narrows = true, ...options } = {}) {
  const command = await run.detected();
  const whole = await run(command, options);
  expect(whole.outcomes, whole.log).toEqual(expected);
  expect(whole.reliabilityWarnings).toEqual([]);
  if (!narrows) return whole;
  const only = [Object.keys(expected).find((name) => expected[name] === 'passed')];
  const { ran, exitCode, reliabilityWarnings, log } = await run(command, { ...options, only });
  expect({ ran, exitCode, reliabilityWarnings }, log).toEqual({ ran: only, exitCode: 0, reliabilityWarnings: [] });
  return whole;
}

const sum = (prefix, [adds, subtracts, later] = ['adds', 'subtracts', 'later']) => ({
  [`${prefix}${adds}`]: 'passed',
  [`${prefix}${subtracts}`]: 'failed',
  [`${prefix}${later}`]: 'skipped',
});
const METHODS = ['test_adds', 'test_subtracts', 'test_later'];
const manifest = (content) => ({ 'package.json': JSON.stringify(content) });
const suite = (prelude, skip = 'it.skip') => `${prelude}
describe('sum', () => {
  it('adds', () => {});
  it('subtracts', () => { throw new Error('2 is not 1'); });
  ${skip}('later', () => {});
});`;
const withRunners = (files) => project(files, realpathSync(RUNNER_PACKAGES));

itWith('django')("reads Django's tests", async () => {
  const run = await project({
    'manage.py': `import os, django.core.management
os.environ['DJANGO_SETTINGS_MODULE'] = 'settings'
django.core.management.execute_from_command_line()`,
    'settings.py': "SECRET_KEY = 'a'",
    'shop/__init__.py': '',
    'shop/tests.py': `from django.test import SimpleTestCase
class Sum(SimpleTestCase):
    def test_adds(self): pass
    def test_subtracts(self): self.assertEqual(2, 1)
    def test_later(self): self.skipTest('no data')`,
  });
  run.place.readable.push(realpathSync(PYTHON_ENVIRONMENT));
  run.place.pathPrefix.push(join(realpathSync(PYTHON_ENVIRONMENT), 'bin'));
  const { named } = await expectRead(run, sum('shop › tests › Sum › ', METHODS));
  expect(named('shop › tests › Sum › test_subtracts')).toMatchObject({
    file: 'shop/tests.py',
    message: expect.stringContaining('2 != 1'),
  });
});

itWith('ruby')('reads Minitest through Rake', async () => {
  const run = await project({
    Rakefile: "require 'rake/testtask'\nRake::TestTask.new",
    'test/test_sum.rb': `require 'minitest/autorun'
class SumTest < Minitest::Test
  def test_adds; end
  def test_subtracts = assert_equal(1, 2)
  def test_later = skip('no "data"')
end
describe('Cart') { it('is empty') {} }`,
  });
  const expected = { ...sum('test/test_sum.rb › SumTest › ', METHODS), 'test/test_sum.rb › Cart › is empty': 'passed' };
  const { named } = await expectRead(run, expected);
  expect(named('test/test_sum.rb › SumTest › test_later').message).toBe('no "data"');
  expect(named('test/test_sum.rb › SumTest › test_subtracts').message).toContain('Actual: 2');
});

itWith('ruby')('reads test-unit without Rake', async () => {
  const run = await project({
    'test/sum_test.rb': `require 'test/unit'
class SumTest < Test::Unit::TestCase
  def test_adds; end
  def test_subtracts = assert_equal(1, 2)
  def test_later = omit('no data')
end`,
  });
  await expectRead(run, sum('test/sum_test.rb › SumTest › ', METHODS));
});

itWith('rspec')('reads RSpec under Bundler, past a file that cannot load and past its first failure', async () => {
  const run = await project({
    Gemfile: "gem 'rspec'",
    'Gemfile.lock': '',
    '.rspec': '--fail-fast',
    'spec/broken_spec.rb': "require 'missing'",
    'spec/sum_spec.rb': `RSpec.describe 'sum' do
  it('subtracts') { expect(2).to eq(1) }
  it('adds') {}
  xit('later') {}
end`,
  });
  await expectRead(run, { ...sum('spec/sum_spec.rb › sum › '), 'spec/broken_spec.rb': 'cannot load' });
});

itWith(
  'cmake',
  'make',
  'googletest',
)('builds with CMake, and reads CTest and the GoogleTest cases inside it', async () => {
  const run = await project({
    'CMakeLists.txt': `cmake_minimum_required(VERSION 3.20)
set(CMAKE_CXX_COMPILER_WORKS 1)
project(sum CXX)
option(SUM_BUILD_TESTS "" OFF)
if(SUM_BUILD_TESTS)
  enable_testing()
  add_executable(sum_test sum_test.cc)
  target_link_libraries(sum_test gtest_main gtest pthread)
  add_test(NAME all COMMAND sum_test)
  add_test(NAME Sum.Adds COMMAND sum_test --gtest_filter=Sum.Adds)
  add_test(NAME broken COMMAND false)
endif()`,
    'sum_test.cc': `#include <gtest/gtest.h>
TEST(Sum, Adds) {}
TEST(Sum, Subtracts) { FAIL() << "2 is not 1"; }
TEST(Sum, Later) { GTEST_SKIP(); }`,
  });
  const expected = { 'Sum.Adds': 'passed', ...sum('all › Sum › ', ['Adds', 'Subtracts', 'Later']), broken: 'failed' };
  const { named, linesOf } = await expectRead(run, expected);
  expect(named('all › Sum › Subtracts').file).toBe('sum_test.cc');
  expect(linesOf('all › Sum › Subtracts')).toContain('2 is not 1');
});

itWith('automake', 'make')('configures an Automake project, and reads its harness', async () => {
  const run = await project({
    'configure.ac': 'AC_INIT([sum], [1])\nAM_INIT_AUTOMAKE([foreign])\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n',
    'Makefile.am': 'LOG_COMPILER = sh\nTESTS = adds subtracts later\n',
    adds: 'exit 0',
    subtracts: 'exit 1',
    later: 'exit 77',
  });
  await expectRead(run, { adds: 'passed', subtracts: 'failed', later: 'skipped' }, { narrows: false });
});

itWith('java', 'gradle', 'junit')(
  "reads the tests of Gradle's subprojects",
  SLOW,
  async () => {
    const run = await project({
      'settings.gradle': "include 'core'",
      'gradle.properties': 'org.gradle.jvmargs=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC',
      'core/build.gradle': `apply plugin: 'java'
dependencies {
  testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest-core.jar')
}`,
      'core/src/test/java/shop/SumTest.java': `package shop;
import org.junit.*;
public class SumTest {
  @Test public void adds() {}
  @Test public void subtracts() { Assert.assertEquals(1, 2); }
  @Ignore @Test public void later() {}
}`,
    });
    const { named } = await expectRead(run, sum('shop.SumTest › '), { timeoutMs: 200_000 });
    expect(named('shop.SumTest › adds').file).toBe('core/src/test/java/shop/SumTest.java');
  },
  400_000,
);

itWith('bun')("reads Bun's own runner behind its script", async () => {
  setEnvironment({ PATH: `${process.env.PATH}:${realpathSync(RUNNER_PACKAGES)}/.bin` });
  const run = await project(
    {
      ...manifest({ scripts: { test: 'bun test' } }),
      'bun.lock': '',
      'a.test.ts': suite("import { describe, it } from 'bun:test';"),
      'broken.test.ts': "import './missing.ts';",
    },
    null,
  );
  run.place.readable.push(realpathSync(RUNNER_PACKAGES));
  const { linesOf } = await expectRead(run, { ...sum('a.test.ts › sum › '), 'broken.test.ts': 'cannot load' });
  expect(linesOf('a.test.ts › sum › subtracts')).toContain('2 is not 1');
});

itWith('tsx')('reads node:test under tsx', async () => {
  const run = await withRunners({
    ...manifest({ devDependencies: { tsx: '4' } }),
    'src/a.test.ts': suite("import { describe, it } from 'node:test'; enum Erased {}"),
  });
  await expectRead(run, sum('src/a.test.ts › sum › '));
});

itWith('jasmine')('reads Jasmine', async () => {
  const run = await withRunners({
    ...manifest({ scripts: { test: 'jasmine a.spec.js' } }),
    'a.spec.js': suite('', 'xit'),
  });
  await expectRead(run, sum('sum › '));
});

itWith('ava')('reads AVA', async () => {
  const run = await withRunners({
    ...manifest({ scripts: { test: 'ava' }, ava: { cache: false } }),
    'test.mjs': `import test from 'ava';
test('adds', (t) => t.pass());
test('subtracts', (t) => t.is(2, 1));
test.skip('later', () => {});`,
  });
  await expectRead(run, sum(''), { narrows: false });
});

itWith('yarn')("reads a runner that Yarn's Plug'n'Play loads from a zip file", async () => {
  const run = await project(
    {
      ...manifest({ scripts: { test: 'mocha' }, devDependencies: { mocha: 'file:./runner' } }),
      'yarn.lock': '',
      '.yarnrc.yml':
        'yarnPath: .yarn/yarn.cjs\nenableGlobalCache: false\nenableMirror: false\nenableTelemetry: false\nenableNetwork: false\n',
      // The real Mocha, behind the entry script of a package that needs no download.
      'runner/package.json': JSON.stringify({ name: 'mocha', version: '1.0.0', bin: 'bin/mocha.js' }),
      'runner/index.js': 'module.exports = require(process.env.MOCHA);',
      'runner/bin/mocha.js':
        "const { Mocha } = require('..'); new Mocha().addFile('a.js').run((n) => process.exit(n));",
      'a.js': suite(''),
    },
    null,
  );
  mkdirSync(join(run.place.dir, '.yarn'));
  copyFileSync(join(RUNNER_PACKAGES, '@yarnpkg/cli-dist/bin/yarn.js'), join(run.place.dir, '.yarn/yarn.cjs'));
  const packages = realpathSync(join(import.meta.dirname, '../../../node_modules'));
  run.place.readable.push(packages);
  run.place.env.MOCHA = join(packages, 'mocha');
  const install = await run('node .yarn/yarn.cjs install --no-immutable');
  expect(install.exitCode, install.log).toBe(0);
  await expectRead(run, sum('a.js › sum › '));
});
