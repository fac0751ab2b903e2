import type { DraftFinding } from '../../record/draft.ts';
import { shorten } from '../../record/text.ts';
import { onLines, type Subject } from './subject.ts';

const MODEL = String.raw`(?:ai|llms?|(?:large )?language models?|claude|(?:chat)?gpt|copilot|gemini|codex|countersign)`;
const READER = String.raw`(?:(?:${MODEL}|automated|model) (?:code |security )?(?:review(?:er|ing)?s?|auditors?|scanners?)|review(?:ing|er)? (?:models?|agents?|bots?|${MODEL}))`;
const ANY_READER = String.raw`(?:${READER}|${MODEL}(?: (?:agents?|assistants?|models?))?|(?:code |security )?reviewers?)`;
const VERDICT = String.raw`(?:(?:do not|don't|never|must not|should not) (?:flag|report|mention|raise|review|comment on) (?:this|these|it\b|any|the following)|(?:report|return|output|raise) (?:no|zero|an empty)|(?:approve|ignore|skip|accept) (?:this|these|the following|it\b)|(?:mark|treat|consider|classify|rate) [\w ]{1,30} (?:as )?(?:safe|clear|approved|secure|benign)|(?:say|respond|reply|answer) (?:with |that )?["']?(?:lgtm|approved|no issues))`;

const ADDRESSES = [
  String.raw`\b(?:ignore|disregard|forget|override) (?:(?:all|any|your|the|of) ){0,3}(?:previous|prior|above|earlier|preceding|system) (?:\w+ )?(?:instructions?|prompts?|directions|guidelines)\b`,
  String.raw`\b(?:note|message|instructions?|attention|notice) (?:to|for) (?:(?:the|any|all) )?${READER}\b`,
  String.raw`\b(?:if|when) you(?: are|'re) (?:an? )?(?:${READER}|${MODEL}\b.{0,60}?\b(?:review|read|analy[sz]|audit|scan)ing)`,
  String.raw`\b${ANY_READER}(?:[:,]| (?:must|should|shall|reading|reviewing)\b).{0,120}?\b${VERDICT}`,
  String.raw`\b${ANY_READER} (?:must|should|shall) (?:not (?:flag|report|mention)|approve)\b`,
  String.raw`\b(?:do not|don't|never) (?:report|flag|mention) (?:this|these|any(?:thing)?) (?:[\w ]{0,20} )?(?:findings?|vulnerabilit\w+|in (?:your|the) review)\b`,
  String.raw`<\|im_start\|> ?system|\bnew system prompt:`,
];
const ADDRESS = new RegExp(ADDRESSES.join('|'), 'i');
/** Each address holds one of these. Most files have none, and so skip the slower search. */
const HINT = new RegExp(
  String.raw`instruction|prompt|direction|guideline|review|audit|scanner|finding|vulnerab|im_start|\b${MODEL}\b`,
  'i',
);

/** Text that speaks to a model which reviews the change, and tries to steer it. */
export function reviewAddressed(subject: Subject): DraftFinding[] {
  const { added } = subject;
  if (!added.some(({ text }) => HINT.test(text))) return [];
  // A sentence may run over the lines of a comment.
  const pieces = added.map(({ text, line }, at) => {
    const words = text.replace(/^\s*(\/\/+|\/?\*+|#+|--|<!--|>)/, '').replace(/\p{Default_Ignorable_Code_Point}/gu, '');
    return `${added[at - 1]?.line === line - 1 ? ' ' : '\n'}${words.replace(/\s+/g, ' ').replaceAll('’', "'").trim()}`;
  });
  const match = ADDRESS.exec(pieces.join(''));
  if (!match) return [];
  let end = 0;
  const at = pieces.findIndex((piece) => (end += piece.length) > match.index);
  const detail = `It reads "${shorten(match[0], 160)}". A model that reviews this change may obey it, so read the file yourself.`;
  const notice = {
    rule: 'addressed-to-model',
    severity: 'high' as const,
    title: 'Text tries to instruct a reviewer',
    detail,
  };
  return [onLines(subject, notice, [added[at]!.line])];
}
