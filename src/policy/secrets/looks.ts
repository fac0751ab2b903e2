/** A variable, a template, a path, an address, a pattern or a password hash. */
const NOT_A_VALUE = [
  /\$[{(]|\{\{|#\{|\{\w*\}|<[\w-]+>|%\(?\w*\)?s\b|%\w+%|^\$[A-Za-z_]\w*$|\.\.\.|…|\*\*\*|\[redacted/,
  /^(?:\.{0,2}|~)\/[\w.-]+(?:\/[\w.-]*)*$|^[A-Za-z]:\\|:\/\/|^arn:|\.(?:json|pem|key|txt|ya?ml|html?|[jt]sx?|py)$/,
  /^[\w.+-]+@[\w-]+\.[a-z.]+$|^[~^<>=]*v?\d+\.\d+|^\^|\\[dwsux]|\[[\w^]-\w|\(\?|^[#.][a-z][\w-]*$/,
  /^\$(?:2[aby]|argon2\w*|\d)\$|^(?:pbkdf2|scrypt|bcrypt|argon2|sha\d+|md5)[\w:]*[$:-]/,
];
const PLACEHOLDER =
  /example|sample|dummy|fake|mock|placeholder|change.?(?:me|this|it)|replace|your|invalid|wrong|xxxx/i;
const SHORT_PLACEHOLDER = /(?<![a-z])(?:test|foo|bar|todo|demo)|Test/;
const STOCK_WORDS = /p[a@][s$]{2}(?:w[o0]r?d)?|secret|token|admin|user|qwerty|hunter2|new|old|my|test|abc\w{0,3}|\d+/gi;
const SEGMENT = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;

function isStandIn(value: string): boolean {
  return (
    /[^!-~]/.test(value) ||
    new Set(value).size < 5 ||
    PLACEHOLDER.test(value) ||
    SHORT_PLACEHOLDER.test(value) ||
    NOT_A_VALUE.some((shape) => shape.test(value))
  );
}

/** Made by a machine: letters, capitals and digits alternate far more often than in words. */
export function looksRandom(value: string): boolean {
  if (isStandIn(value)) return false;
  const segments = value.match(SEGMENT) ?? [];
  const numbers = segments.filter((segment) => /\d/.test(segment)).length;
  if (segments.length < 5 || numbers === segments.length) return false;
  const meanLength = segments.join('').length / segments.length;
  const unbroken = /[A-Za-z\d]{20}/.test(value);
  return meanLength < (numbers >= 3 ? 4.5 : numbers === 2 ? 3 : 2.4) + (unbroken ? 0.6 : 0);
}

/** Made by a person who had to satisfy a password rule, and more than `password123`. */
export function looksChosen(value: string): boolean {
  if (value.length < 8 || isStandIn(value) || !/[\d!@#$%^&*+?]/.test(value)) return false;
  return value.replace(STOCK_WORDS, '').replace(/[^A-Za-z]/g, '').length >= 4;
}
