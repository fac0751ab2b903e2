import { expect, it } from 'vitest';
import { isTestPath } from '../../../src/ecosystems/test-files.ts';

it('tells the tests of C and C++ by their names, outside any test folder', () => {
  const tests = [
    'xmltest.cpp',
    'test.c',
    'tests.c',
    'src/test_list.c',
    'list-test.cc',
    'ListTest.cxx',
    'a_unittest.cc',
  ];
  const sources = ['latest.c', 'contest.cpp', 'attest.c', 'hittest.cc', 'src/gtest.cc', 'testimony.c', 'list.c'];
  expect([...tests, ...sources].filter(isTestPath)).toEqual(tests);
});
