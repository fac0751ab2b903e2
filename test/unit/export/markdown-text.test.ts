import * as fc from 'fast-check';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { code, codeBlock, prose } from '../../../src/supervisor/export/markdown-text.ts';

const PIECES = [...'`*_~[]()<>&|$#!\\-+=.:@ \n\tab1', '```', '<b>', '](', 'http://a.b', 'www.a.b', '&amp;', 'a@b.c'];
const outside = fc.array(fc.constantFrom(...PIECES), { maxLength: 14 }).map((pieces) => pieces.join(''));
const tagsIn = (markdown) => [...new Set(marked.parse(markdown).match(/(?<=<)\w+/g))];
const always = (holds) => fc.assert(fc.property(outside, holds), { seed: 1, numRuns: 2000 });

test('no outside text makes any element but code, or a mention outside code', () =>
  always((text) => {
    const markdown = prose(text);
    expect(tagsIn(markdown).filter((tag) => tag !== 'p' && tag !== 'code')).toEqual([]);
    expect(marked.parse(markdown).replace(/<code>.*?<\/code>|&#39;/g, '')).not.toMatch(/@|#\d/);
  }));

test('no outside text leaves its code span or its block', () =>
  always((text) => {
    expect(marked.parse(`x ${code(text)} y`)).toMatch(/^<p>x <code>[^<]*<\/code> y<\/p>\n$/);
    expect(marked.parse(`${codeBlock(text.split('\n'))}\n\ny`)).toMatch(
      /^<pre><code[^<]*<\/code><\/pre>\n<p>y<\/p>\n$/,
    );
  }));
