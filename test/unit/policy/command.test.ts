import { describe, expect, test } from 'vitest';
import { judgeCommand } from '../../../src/policy/command.ts';
import { effectsOf } from '../../../src/policy/effects.ts';
import { starterPolicy } from '../../../src/policy/starter.ts';
import { shorten } from '../../../src/record/text.ts';
import { policy } from '../../fixtures/policy.ts';

const judge = (rules, command, sandboxed = true) => judgeCommand(rules, 'implementer', command, { sandboxed });

function expectRulings(rules, expected, sandboxed) {
  const cases = Object.entries(expected).flatMap(([permission, commands]) =>
    commands.map((command) => [permission, shorten(command, 70), command]),
  );
  test.each(cases)('%s: %j', (permission, _, command) => {
    expect(judge(rules, command, sandboxed).permission).toBe(permission);
  });
}

const ORDINARY = [
  'ls -la',
  'pwd && git status --short',
  'git diff HEAD -- src | head -100',
  'git log --oneline -n 5',
  'npm test 2>&1 | tail -40',
  'CI=1 npx vitest run src/cart.test.ts',
  'cd packages/api && npm run build',
  'npx tsc --noEmit; echo "exit $?"',
  'grep -rn "total(" src --include=*.ts',
  'rg -l TODO | xargs wc -l',
  'find . -name "*.py" -not -path "./.venv/*" -exec grep -l round {} +',
  "sed -n '10,40p' src/cart.ts",
  "sed -i 's/a/b/' src/cart.ts",
  "awk '{ print $1 }' data.txt | sort | uniq -c",
  'cat package.json | jq .scripts',
  'python -m pytest -x -q tests/test_cart.py::test_total',
  'PYTHONPATH=src python -c "import cart; print(cart.total([]))"',
  "python3 - <<'EOF'\nprint('$(')\nEOF",
  'source .venv/bin/activate && pytest',
  'go test ./... -run TestTotal -v',
  'cargo test --offline 2>/dev/null',
  'timeout 60 mvn -o -q test',
  'make -j"$(nproc)" check',
  'mkdir -p src/lib && mv src/a.ts src/lib/',
  'rm -rf dist *.log',
  'cat > "$TMPDIR/try.js" <<EOF\nconsole.log(1)\nEOF',
  'for f in src/*.ts; do echo "$f: $(wc -l < "$f")"; done',
  'i=0; while [ $i -lt 3 ]; do node --test || break; i=$((i + 1)); done',
  '[[ -f go.mod ]] && echo go || echo other',
  'diff <(git show HEAD:src/a.ts) src/a.ts > /tmp/changes',
];

test.each([
  ['no policy', undefined],
  ['the starter', starterPolicy({ checks: [], paths: [] })],
])('30 ordinary commands raise no prompt in the sandbox under %s', (_, file) => {
  expect(ORDINARY).toHaveLength(30);
  expect(ORDINARY.filter((command) => judge(policy(file), command).permission !== 'allow')).toEqual([]);
});

describe('an allow-list', () => {
  const allow = ['cd', 'ls', 'echo', 'find', 'npm test', 'git status', 'uv run pytest', 'APP=1 timeout 9 make'];
  const rules = policy({ commands: { allow, default: 'ask' } });

  expectRulings(rules, {
    allow: [
      'cd pkg && npm test 2>&1',
      '(cd pkg; ls) | echo "$(ls)" >/dev/null',
      'CI=1 timeout -s KILL 60 npm test -- --grep "a; b"',
      'env NO_COLOR=1 bash -lc "npm test"',
      '/bin/ls # ; touch m',
      'git -C pkg --no-pager status',
      'uv run pytest -q',
      'APP=2 make',
      'for f in *; do ls "$f"; done',
      "echo '$(touch m)' $((1 + 2))",
      'bash <<EOF\nls\nEOF',
      '',
    ],
    ask: [
      'touch m && ls',
      'ls $(touch m)',
      'ls > m',
      'ls >& m',
      'ls `touch m`',
      'ls <(touch m)',
      'ls ${a:-$(touch m)}',
      'echo <<EOF\n$(touch m)\nEOF',
      'ls\ntouch m',
      'ls() { touch m; }; ls',
      'npm tests',
      'npm $verb',
      'lsof',
      './ls',
      './env ls',
      'sudo ls',
      'PATH=. ls',
      'env LD_PRELOAD=a.so ls',
      'for PATH in .; do ls; done',
      'env -S "touch m" ls',
      'git -c core.fsmonitor=a status',
      'find . -exec touch m \\;',
      'ls | xargs touch',
      'echo ls | sh',
      'bash a.sh',
      'x=$(ls); echo $((x))',
      'echo < /dev/tcp/example.com/80',
    ],
  });

  test('the ruling names the part and the rule', () => {
    expect(judge(rules, 'ls $(touch m)')).toEqual({
      permission: 'ask',
      rule: 'commands.default "ask" in policy.json, for `touch m`',
      parts: [
        { text: 'touch m', permission: 'ask', rule: 'commands.default "ask" in policy.json' },
        { text: 'ls $(touch m)', permission: 'allow', rule: 'commands.allow "ls" in policy.json' },
      ],
    });
  });
});

describe('a deny-list', () => {
  const commands = { allow: ['git'], ask: ['npm install'], deny: ['git push', 'rm -rf', 'pip install', 'sudo'] };

  expectRulings(policy({ commands }), {
    deny: [
      'git push',
      'ls && git  "pu"sh origin',
      "\\git $'\\x70ush'",
      '/usr/bin/git -C x -c a=b push',
      'GIT.exe push',
      'A=1 env -i B=2 nice -n 5 timeout 9 command git push',
      'bash -c \'sh -ec "git push"\'',
      'eval git push',
      'sh <<< "git push"',
      "trap 'git push' EXIT",
      'echo origin | xargs -n1 git push',
      'find . -execdir git push \\;',
      'npx -y git push',
      'python3.11 -m pip install a',
      'pip3 install a',
      'rm -f a -r',
      'sudo ls',
      'git push; "',
    ],
    ask: [
      'npm i a',
      'npm ci',
      'npm clean-install',
      'npm update a',
      'npm --prefix web install',
      'git $verb',
      'git p{ush,ull}',
      '$tool push',
      'echo push | xargs git',
      'echo git push | bash',
      'eval "$a"',
      "cat <<E\n${a:-'$(git push)'}\nE",
      'echo "${a:-$\'\\x24(git push)\'}"',
      "ls >& '$(git push)'",
      'git -c alias.p=push p',
      "a='b[$(git push)]'; echo $((a))",
    ],
    allow: [
      'git commit -m push',
      'git log $range',
      'echo git push',
      'git pushed',
      'rm -r a',
      'rm build/*',
      'npm test',
      'command -v sudo',
      'git stash push',
    ],
  });
});

describe('what cannot be parsed', () => {
  expectRulings(policy(), {
    ask: ['ls "a', 'ls &&', 'echo $(if)', 'sh -c "ls \'"', 'ls\0', `${'$('.repeat(5000)}ls`, `${'env '.repeat(50)}ls`],
  });
  expectRulings(policy(), { ask: [`find . ${'-exec find '.repeat(40)}`, 'ls; '.repeat(600)] });
  expectRulings(policy({ commands: { default: 'deny' } }), { deny: ['ls "a'] });
});

describe('redirections', () => {
  expectRulings(policy({ paths: { write: ['src/**'], protect: ['src/gen/**'], ask: ['*.sql'] } }), {
    allow: [
      'ls > src/a',
      'cd src && ls >> a',
      '(cd docs); ls > src/a',
      'ls > /tmp/a 2>&1',
      'cd /tmp; ls > a',
      'wc < README.md',
    ],
    ask: ['ls > src/a.sql'],
    deny: ['ls > a', 'ls &> src/../a', 'cd src; ls > gen/a', '{ ls; } 2> .git/config', 'sh -c "ls > a"', 'cat < .env'],
  });
});

describe('without a sandbox', () => {
  const checks = [
    { id: 'unit', run: 'npm test', targeted: 'node --test {files}' },
    { id: 'api', run: 'rm -rf out && APP=1 make check', cwd: 'api' },
  ];
  expectRulings(
    policy({ checks, commands: { allow: ['tail'] } }),
    {
      allow: [
        'npm test',
        'npm  "test" 2>&1 | tail',
        'node --test a.js b.js',
        'cd api && rm -rf out && APP=1 make check',
      ],
      ask: [
        'ls',
        'npm test; ls',
        'npm test --script-shell=a',
        'node --test --import=a',
        'rm -rf out',
        'rm -rf out && APP=2 make check',
        'npm test > log',
      ],
    },
    false,
  );

  test('a check is no way around a deny rule', () => {
    expect(judge(policy({ checks, commands: { deny: ['npm'] } }), 'npm test', false).permission).toBe('deny');
  });
});

test("a role's own rules and its tool bear on its commands", () => {
  const rules = policy({
    roles: { challenger: { commands: { deny: ['make'] } } },
    tools: { reviewer: { reproduce: 'ask' } },
  });
  const rulings = ['implementer', 'reviewer', 'challenger'].map((role) =>
    judgeCommand(rules, role, 'make', { sandboxed: true }),
  );
  expect(rulings.map(({ permission }) => permission)).toEqual(['allow', 'ask', 'deny']);
  expect(rulings[2].rule).toBe('roles.challenger.commands.deny "make" in policy.json');
});

test.each([
  ['cd web && npm i left-pad | tail', ['install: npm i left-pad']],
  ['python -m pip install a', ['install: pip install a']],
  ['npx prisma migrate deploy; git -C a push', ['migration: prisma migrate deploy', 'network: git -C a push']],
  ['python3 manage.py migrate', ['migration: python3 manage.py migrate']],
  ['npm run db:migrate', ['migration: npm run db:migrate']],
  ['echo $(curl https://example.com)', ['network: curl https://example.com']],
  ['docker compose up -d', ['service: docker compose up -d']],
  ['npm test; echo npm install; npm publish --dry-run; curl http://localhost:3000/a', []],
])('the effects of %j', (command, effects) => {
  expect(effectsOf(command).map(({ kind, detail }) => `${kind}: ${detail}`)).toEqual(effects);
});
