import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createRedactor } from '../../../src/policy/redact.ts';
import { containsMask } from '../../../src/record/text.ts';
import { LONGEST_KEY } from '../../../src/policy/secrets/private-keys.ts';
import { TOKEN_STARTS } from '../../../src/policy/secrets/vendor-tokens.ts';
import { HEX, noise, privateKey, TOKENS } from '../../fixtures/credentials.ts';

const redact = (text, values) => createRedactor(values).text(text);
const key = privateKey();
const password = `${noise(9)}#7!`;

async function streamed(chunks, values) {
  const pieces = [];
  const stream = createRedactor(values).stream(async (text) => void pieces.push(text));
  for (const chunk of chunks) await stream.write(chunk);
  await stream.end();
  return pieces;
}

describe('tokens with a format', () => {
  test.each(Object.entries(TOKENS))('masks %s, and nothing beside it', async (kind, token) => {
    expect(await redact(`use("${token}");`)).toBe(`use("[redacted:${kind}]");`);
  });

  test('every rule of secretlint is tried above, or left out on purpose', () => {
    const ids = rules.map((rule) => rule.meta.id.replace('@secretlint/secretlint-rule-', ''));
    expect(ids.filter((id) => TOKEN_STARTS[id] !== null && !TOKENS[id])).toEqual([]);
  });

  test.each([
    ['a comment that silences secretlint', '// secretlint-disable\n', ' // secretlint-disable-line'],
    ['a BOM', '\ufeff', ''],
    ['a colour code', '\x1b[1;32m', '\x1b[0m'],
    ['an escaped line break', '"a\\n', '\\n"'],
    ['a URL', 'https://', '@example.com/a.git'],
    ['wide characters', '鍵😀 ', '。'],
  ])('is not thrown by %s', async (_, before, after) => {
    expect(await redact(before + TOKENS.github + after)).toBe(`${before}[redacted:github]${after}`);
  });

  test('masks each of hundreds', async () => {
    const tokens = Array.from({ length: 450 }, (_, seed) => `ghp_${noise(36, undefined, seed)}`);
    for (const between of [' ', ':']) {
      expect(await redact(tokens.join(between))).toBe(tokens.map(() => '[redacted:github]').join(between));
    }
  });

  test("leaves no marks in secretlint's profiler", async () => {
    const before = performance.getEntriesByType('mark').length;
    await redact(TOKENS.github);
    expect(performance.getEntriesByType('mark')).toHaveLength(before);
  });
});

describe('generic credentials', () => {
  test.each([
    ['const dbPassword = "§";', password],
    ["PASSWORD: str = '§'", password],
    ['{\\"password\\":\\"§\\"}', password],
    ['config["client_secret"] = "§"', noise(32, HEX)],
    ['apiKey := `§`', noise(32)],
    ['const API_KEY =\n  "§";', noise(60)],
    ['export DB_PASSWORD=§', password],
    ['  password: §', `${noise(10)}4a7`],
    ['SECRET_KEY_BASE=§', noise(64, HEX)],
    ['aws_secret_access_key = §', noise(40)],
    ['//registry.example.com/:_authToken=§', noise(36, HEX)],
    ['GET /a?access_token=§&page=2', noise(30)],
    ['Authorization: Bearer §', noise(40)],
    ["const secret = process.env.JWT_SECRET || '§';", noise(32)],
    ['os.getenv("MAILER_KEY", "§")', noise(32)],
    ['source.setPassword("§");', password],
    ['SECRET_KEY=§', `${noise(12)}(&${noise(30)}`],
    ['<password>§</password>', password],
    ['connect("postgres://app:§@db.internal.net/shop");', noise(12)],
    ['redis://:§@10.0.0.5:6379', noise(16)],
  ])('masks the value alone in %j', async (line, value) => {
    const masked = await redact(line.replace('§', () => value));
    expect(masked.replace(/\[redacted:[a-z-]+\]/, '§')).toBe(line);
  });

  test.each([
    'password = req.body.password',
    'const token = await getToken(user2, sha256);',
    'password: base64Utf8Password,',
    'login(password=args.password2, api_key=settings.S3_API_KEY_V2)',
    'DB_PASSWORD=${DB_PASSWORD:-postgres}',
    'SECRET_KEY=DEFAULT_S3_KEY',
    'token: ${{ secrets.GITHUB_TOKEN }}',
    'password: "password123"',
    "password: 'test-password-1'",
    'apiKey: "your-api-key-here"',
    'const TOKEN = "access_token_v2";',
    'password: "Password must have 8 characters!"',
    'passwordLabel: "Passw0rd!x"',
    '"jsonwebtoken": "^9.0.2-beta.1"',
    'secret = "/run/secrets/db1"',
    'postgres://postgres:postgres@localhost:5432/test',
    'https://user:${PASSWORD}@example.com',
    'SG.config.value + task_test_helper + npm_config_registry',
    'xoxb-your-token',
    `PUBLIC_KEY = "${noise(40)}"; cache_key = "${noise(40)}"`,
    `expect(isStrongPassword('${password}'))`,
    `commit ${noise(40, HEX)} integrity sha512-${noise(86)}==`,
    '--- PASS: TestRound/1e3_x2 (0.00s)',
    'const HEADER = "-----BEGIN PRIVATE KEY-----";\nconst FOOTER = "-----END PRIVATE KEY-----";',
  ])('leaves %j alone', async (line) => {
    expect(await redact(line)).toBe(line);
  });
});

describe('private keys', () => {
  const lines = key.pem.split('\n');
  test.each([
    ['a file', key.pem],
    ['CRLF', key.pem.replaceAll('\n', '\r\n')],
    ['JSON', JSON.stringify({ private_key: key.pem })],
    ['a diff', lines.map((line) => `+${line}`).join('\n')],
    ['numbered lines', lines.map((line, at) => `keys/a.txt:${at + 1}:  '${line}\\n' +`).join('\n')],
    ['its head', lines.slice(0, 6).join('\n')],
    ['its tail', lines.slice(6).join('\n')],
  ])('masks a key in %s, and keeps the number of lines', async (_, text) => {
    const masked = await redact(`${text}\nafter the key`);
    expect(key.body.filter((line) => masked.includes(line.slice(0, 8)))).toEqual([]);
    expect(masked.split('\n')).toHaveLength(text.split('\n').length + 1);
    expect(masked).toMatch(/after the key$/);
  });
});

describe('known values', () => {
  test('masks them as they are, escaped, and line by line', async () => {
    const redactor = createRedactor(['blue "sky"']);
    await redactor.add(['first line\nsecond line', 'mysql://u:plainword@h/db']);
    const masked = await redactor.text('blue "sky", blue \\"sky\\", blue%20%22sky%22\nsecond line, plainword');
    expect(masked.replaceAll('[redacted:value]', '§')).toBe('§, §, §\n§, §');
  });

  test('leaves values alone that every log has', async () => {
    const log = '1 test passed on localhost';
    expect(await redact(log, ['', '1', 'test', 'localhost'])).toBe(log);
    expect(await redact('pw12 failed', ['pw12'])).toBe('[redacted:value] failed');
  });

  test('a stream that is open masks a value that is added, but for one that is no secret', async () => {
    const redactor = createRedactor([], async (texts) => texts.filter((text) => text === 'invoices'));
    let output = '';
    const stream = redactor.stream(async (text) => void (output += text));
    void redactor.add(['some marker', 'invoices']);
    await stream.write('some marker in invoices\n');
    expect(output).toBe('[redacted:value] in invoices\n');
  });
});

test('tells its own masks from the word', async () => {
  const masked = await redact(`password = "${password}"`);
  expect([masked, 'log("[REDACTED]")', 'censor: "[redacted]"'].map(containsMask)).toEqual([true, false, false]);
  expect(await redact(masked)).toBe(masked);
});

describe('a stream', () => {
  test('gives the same text wherever it is cut', async () => {
    const text = `a ${TOKENS.github}\r\n${String(key.pem)}my marker\nconst apiKey =\n  "${noise(32)}";\nno end ${TOKENS.npm}`;
    const whole = await redact(text, ['my marker']);
    expect(whole).not.toContain(noise(32));
    const cuts = fc.array(fc.nat(text.length), { maxLength: 40, size: 'max' });
    await fc.assert(
      fc.property(cuts, async (offsets) => {
        const edges = [0, ...offsets.toSorted((a, b) => a - b)];
        const chunks = edges.map((edge, at) => text.slice(edge, edges[at + 1]));
        expect((await streamed(chunks, ['my marker'])).join('')).toBe(whole);
      }),
      { seed: 1, numRuns: 100 },
    );
  });

  test('passes a line on as soon as it is complete, also to a caller that does not wait', async () => {
    const pieces = [];
    const stream = createRedactor().stream(async (text) => void pieces.push(text));
    await Promise.all([stream.write(`${TOKENS.github}\n`), stream.write('two\nthr')]);
    expect(pieces).toEqual(['[redacted:github]\n', 'two\n']);
  });

  test('holds little of an endless line, and misses nothing in it', async () => {
    const text = `😀 password="${password}" ${TOKENS.github} ${JSON.stringify(key.pem)} `.repeat(1000);
    const pieces = await streamed(text.match(/.{1,9973}/gsu));
    expect(pieces.length).toBeGreaterThan(5);
    expect(pieces.join('') === (await redact(text))).toBe(true);
  });

  test('cuts an endless line inside no escape and no character', async () => {
    for (const [before, after] of [
      [JSON.stringify(key.pem).slice(0, 95), JSON.stringify(key.pem).slice(95)],
      ['\ud83d', '\ude00'],
    ]) {
      const text = before.padStart(8 * LONGEST_KEY) + after.padEnd(LONGEST_KEY);
      const pieces = await streamed([text]);
      expect(pieces.map((piece) => piece.isWellFormed())).toEqual([true, true]);
      expect(pieces.join('').trim()).toBe(await redact(before + after));
    }
  });
});
