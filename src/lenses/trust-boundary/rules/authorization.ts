import type { SyntaxNode } from '../../../ecosystems/syntax/node.ts';
import { wordsOf } from '../code/names.ts';
import type { Reader } from '../flow/reader.ts';
import { type Protection, siteOf } from '../survey-record.ts';

const SUBJECT =
  '(?:auth|authn|authz|authenticat\\w+|authori[sz]\\w+|admin|login|logged in|signed in|staff|superuser|owner|ownership|permissions?|perms?|roles?|privileges?|csrf|jwt|acl)';
/** A name that says that it decides who may go on. */
const DECIDES = new RegExp(
  `^(?:is|has|can|requires?|ensure|check|verify|assert|must be|only|need|needs|enforce|user has|user is) (?:\\w+ )?${SUBJECT}\\b|` +
    `\\b${SUBJECT} (?:required|only|guard|check|middleware|protect|classes)$|^(?:authori[sz]e|user passes test|use guards)$|` +
    '^(?:verify|check|require) (?:token|signature|api key|access|password|session|user)$|^(?:has|can) access\\b|^can (?:edit|delete|view|manage)\\b',
);
/** As middleware or a decorator, the bare word is enough. */
const STANDS_GUARD = new RegExp(`^(?:${SUBJECT}|protect|protected|restrict(?: to)?)$`);
const COMPARES_IDENTITY =
  /\b(?:user|session|account|principal|claims)\b.*\b(?:roles?|permissions|scopes)\b|\b(?:owner|author|user|tenant)(?: id)?\b.*\b(?:(?:req|request|session|ctx|current) user|user id)\b/;
const REFUSES = /\b40[13]\b|Forbidden|Unauthori[sz]ed|Permission(?:Denied|Error)|AccessDenied/i;

/** Checks of who is asking: calls, conditions, decorators and the middleware of routes. */
export function findAuthorization({ program, names }: Reader): Protection[] {
  const found = new Map<SyntaxNode, string>();
  const tests = new Set(program.branches.map(({ test }) => test));
  for (const [name, mentions] of program.mentions) {
    const words = wordsOf(name);
    const decides = DECIDES.test(words);
    if (!decides && !STANDS_GUARD.test(words)) continue;
    for (const mention of mentions) {
      const call = mention.role === 'function' ? mention.parent! : mention;
      const middleware =
        call.parent?.type === 'arguments' &&
        /^(?:use|get|post|put|patch|delete|all)$/.test(call.parent.parent!.children[0]!.text.split('.').at(-1)!);
      const mounted =
        middleware &&
        (/^[A-Z]+ \/[^.]*$/.test(names.unitOf(mention).replace(/^.*\.(?=[A-Z]+ \/)/, '')) ||
          call.parent!.parent!.children[0]!.text.endsWith('.use'));
      if (mounted || mention.closest('decorator')) found.set(mention, name);
    }
  }
  for (const { node, method } of program.calls) {
    const statement =
      (node.parent?.type.startsWith('await') ? node.parent : node).parent?.type === 'expression_statement';
    const mounted = method === 'authenticate' && node.parent?.type === 'arguments';
    if (mounted || (statement && DECIDES.test(wordsOf(method)))) found.set(node, method);
  }
  for (const { test, governs } of program.branches) {
    const spelled = `${test.text} ${test
      .findAll('identifier')
      .slice(0, 4)
      .map((name) =>
        tests.has(name) || !/argument|member|attribute/.test(name.parent!.type)
          ? names.definition(name).text.slice(0, 80)
          : '',
      )
      .join(' ')}`;
    const deciding = spelled.match(/\w+/g)?.find((word) => DECIDES.test(wordsOf(word)));
    const consequence = governs.field('consequence')?.text ?? '';
    const refuses = consequence.length < 300 && /\b(?:return|throw|raise|abort)\b/.test(consequence);
    const alternative = governs.field('alternative')?.text ?? '';
    const answers =
      (refuses && REFUSES.test(consequence) && !/\b40[13]\b/.test(test.text)) ||
      (alternative.length < 300 && REFUSES.test(alternative));
    const identity = refuses && /[!=]=|includes|\bin\b/.test(test.text) && COMPARES_IDENTITY.test(wordsOf(test.text));
    if ((deciding && governs.type.endsWith('statement')) || answers || identity)
      found.set(test, deciding ?? test.normalized);
  }
  return [...found].map(([node, what]) => ({
    kind: 'authorization',
    what,
    at: siteOf(names, node, program.dialect.unwrap(node).text),
  }));
}
