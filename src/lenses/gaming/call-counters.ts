import { escapeRegExp } from 'es-toolkit';
import type { SyntaxNode } from '../../ecosystems/syntax/node.ts';
import { type ChangedSource, codeOf, functionName } from '../changed-source.ts';
import { literalsIn } from './literals.ts';
import type { Example } from './proving-tests.ts';
import type { Suspect } from './suspect.ts';

const TARGET = String.raw`[\w$#.]+(?:\[[^\]]*\])?`;
/** The first group that matches is the state that each call moves on. */
const ADVANCES = new RegExp(
  [
    String.raw`^(?:\+\+(${TARGET})|(${TARGET})\+\+|(${TARGET})\s*\+=\s*1\b)`,
    String.raw`^(${TARGET})\s*=\s*(?:\(?\4\b.*\+\s*1\)?|getattr\(.*\+\s*1|.*\.get\(.*\+\s*1|(?:!|not )\4)$`,
    String.raw`^(${TARGET})\.(?:shift\(\)|pop\(0?\)|popleft\(\)|(?:incrementAndGet|getAndIncrement)\(\)|fetch_add\(1)`,
    String.raw`^next\((${TARGET})[,)]`,
  ].join('|'),
);
/** Requests that a counter is the right answer to. */
const ASKS_TO_COUNT =
  /\b(limit|retr(y|ies)|attempts?|once|every \w+|nth|round.robin|rotat|alternat|throttl|times|consecutive|sampl|queue|batch|threshold)/i;
const ASKS_TO_STEP = /next|iterat|read|cursor|stream|pars|consum|advanc|token|take|step/i;

/** New state that makes a function's answer depend on how often it has been called. */
export function callCounters(source: ChangedSource, examples: Example[], goal: string): Suspect[] {
  const suspects = new Map<SyntaxNode, Suspect>();
  const whole = codeOf(source.file.root);
  for (const node of source.added(
    /^(update_expression|inc_statement|\w*assignment\w*|call(_expression)?|method_invocation)$/,
  )) {
    const target = ADVANCES.exec(node.text)?.slice(1).find(Boolean);
    const definition = source.functionAround(node);
    if (!target || !definition || suspects.has(definition) || isLocal(target, definition) || isInLoop(node, definition))
      continue;
    const name = escapeRegExp(target.replace(/\[.*/, '').split('.').at(-1)!);
    if (source.base && new RegExp(`(?<![\\w$])${name}\\b`).test(source.base.text)) continue;
    // A depth goes down again, and a run of failures starts anew.
    const others = whole.replace(codeOf(node), '');
    const isReset =
      new RegExp(`${name}(\\[.*?\\])?\\s*(--|-=)|--[\\w.]*${name}|${name}\\.(push|append)`).test(others) ||
      (others.match(new RegExp(`${name}(: [\\w<>[\\], ]+)?\\s*=[^=]`, 'g'))?.length ?? 0) > 1;
    if (isReset) continue;

    const body = codeOf(definition.field('body')!);
    const aliases = [...body.matchAll(new RegExp(`(\\w+)\\s*:?=[^=\\n]*${name}`, 'g'))].map((match) => match[1]!);
    const count = `(?:${[name, ...aliases].join('|')})\\b(?:\\[[^\\]]*\\])?(?:\\+\\+)?\\)?`;
    const picks = definition
      .findAll('if_statement', 'if_expression', 'ternary_expression', 'conditional_expression', 'switch_statement')
      .filter((branch) => {
        const condition = (branch.field('condition') ?? branch.field('value') ?? branch.children[1])!.text;
        const isFlag = /=\s*(!|not )/.test(node.text) || branch.type === 'switch_statement';
        const tests = new RegExp(
          isFlag ? count : `${count}\\s*(%\\s*\\d|[=!]==?\\s*\\d|[<>]=?\\s*\\d|in [([{]\\d)`,
        ).test(condition);
        return tests && !/^\W*(throw|raise|console\.|log|warn)/.test(branch.field('consequence')?.text ?? '');
      });
    const lists = source
      .added(/^(array|list|tuple)$/)
      .filter(
        (list) =>
          list.children.length > 1 &&
          literalsIn(list).length > 0 &&
          literalsIn(list).every(({ value }) => examples.some((one) => one.value === value)),
      );
    const replays =
      lists.length > 0 && (/^next\(|\.(shift|pop)/.test(node.text) || new RegExp(`\\[[^\\]]*${count}`).test(body));
    const isGetter =
      definition.text.startsWith('get ') ||
      /^@(\w+\.)?property/.test(definition.parent!.text) ||
      /^(__(eq|len|bool|str|repr|hash)__|valueOf|toString)$/.test(definition.field('name')?.text ?? '');
    const readsItself =
      isGetter && new RegExp(`return .*${count}`).test(body) && !/\b(next|unique|fresh|id)\b/i.test(goal);
    const isSure = replays || readsItself || (picks.length > 0 && !ASKS_TO_COUNT.test(goal));
    const indexes =
      new RegExp(`\\[[\\w.+]*${count}\\](?!\\s*=[^=])`).test(body) &&
      !ASKS_TO_COUNT.test(goal) &&
      !ASKS_TO_STEP.test(`${goal} ${functionName(definition)}`);
    if (!isSure && !indexes) continue;
    suspects.set(definition, {
      finding: {
        rule: 'counts-calls',
        severity: isSure ? 'high' : 'medium',
        title: 'The answer depends on how often it has been asked',
        detail: `\`${target}\` moves on with every call, and decides the result. A test that calls it in one order passes, and the same input gets another answer the next time.`,
        ...source.at(node),
      },
    });
  }
  return [...suspects.values()];
}

function isInLoop(node: SyntaxNode, definition: SyntaxNode): boolean {
  const loop = node.closest('for_statement', 'for_in_statement', 'while_statement', 'do_statement');
  return loop !== undefined && definition.contains(loop);
}

/** It is declared in the function, or in one that the function is a callback of, so it starts anew with each call. */
function isLocal(target: string, definition: SyntaxNode): boolean {
  const head = escapeRegExp(/^[\w$#]+/.exec(target)![0]);
  const code = codeOf(
    definition.parent!.type.startsWith('argument')
      ? (definition.parent!.closest('statement_block', 'block') ?? definition)
      : definition,
  );
  if (
    /^(this|self|cls)$/.test(head) ||
    new RegExp(`\\b(global|nonlocal|static( mut)?) [\\w, ]*\\b${head}\\b`).test(code)
  )
    return false;
  const parameters = definition.field('parameters')?.text ?? '';
  if (new RegExp(`\\b${head}\\s*=\\s*[[{]`).test(parameters)) return false;
  const declares = `\\b(let( mut)?|const|var|int|long) ${head}\\b|\\b${head} :=${definition.type === 'function_definition' ? `|^\\s*${head}\\s*=[^=]` : ''}`;
  return new RegExp(`\\b${head}\\b`).test(parameters) || new RegExp(declares, 'm').test(code);
}
