import type { MappedFile } from '../../record/audit.ts';

type Entry = MappedFile['entries'][number];

/** Lines at which a framework or the system hands over control. The first that matches counts. */
const SHAPES: [Entry['kind'], RegExp][] = [
  [
    'route',
    /\b(?:app|api|server|fastify|\w{0,30}rout(?:er|es)|[re])\.(?:get|post|put|patch|delete|all|route)\(\s*['"`]\//i,
  ],
  ['route', /^\s*@[\w.]+\.(?:get|post|put|patch|delete|route|websocket)\(\s*['"][/'"]|^\s*(?:re_)?path\(\s*r?['"]/],
  ['route', /^\s*@(?:(?:Get|Post|Put|Patch|Delete|Request)Mapping\b|(?:Get|Post|Put|Patch|Delete|All)\()/],
  [
    'route',
    /\.HandleFunc\(|^\s*#\[(?:get|post|put|patch|delete)\(|^export (?:async )?function (?:GET|POST|PUT|PATCH|DELETE)\b/,
  ],
  [
    'queue',
    /\b(?:consume|subscribe|basic_consume)\(\s*(?:['"`]|[A-Z]|queue\b)|[qQ]ueue\.process\(|\bnew Worker\(\s*['"][\w:-]+['"],/,
  ],
  ['queue', /^\s*@(?:[\w.]*\btask\b|shared_task|\w+Listener\(|(?:Message|Event)Pattern\()/],
  ['server', /\bcreateServer\(|\bListenAndServe\w*\(|\b(?:app|server)\.listen\(/],
  ['command', /^#!\/|^if __name__ == ['"]__main__|^(?:async )?(?:func|fn) main\(|\bstatic void main\(/],
];

const COMMENT = /^\s*(?:\/\/|\/?\*|#(?![![]))/;

export function entriesOf(lines: string[]): Entry[] {
  return lines.flatMap((whole, index) => {
    const line = whole.slice(0, 300);
    const kind = SHAPES.find(([, shape]) => shape.test(line))?.[0];
    return kind && !COMMENT.test(line) ? { line: index + 1, kind } : [];
  });
}
