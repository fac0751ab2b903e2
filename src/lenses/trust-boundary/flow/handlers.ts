import type { SyntaxNode } from '../../../ecosystems/syntax/node.ts';
import { routeOf } from '../code/names.ts';
import type { Program, Variable, Write } from '../code/program.ts';
import { FIXED, origin, type Value } from './tainted-value.ts';
import { sourceOf } from './sources.ts';

const ROUTE_DECORATOR = /^@[\w.]+\.(?:route|get|post|put|patch|delete|api_route)\(\s*\w?['"]/;
const REQUEST_DECORATOR = /^@(?:Query|Body|Param|Headers)\((?!.*Parse(?:Int|Float|Bool|UUID|Enum)Pipe)/;

/** The text of the decorators that make a Python function a route. */
export function routesOf(fn: SyntaxNode): string[] {
  const parts = fn.parent?.type === 'decorated_definition' ? fn.parent.children : [];
  return parts.map(({ text }) => text).filter((text) => ROUTE_DECORATOR.test(text));
}

/** The function in `app.get('/a', fn)`, or the `handler` among a route's options, as Fastify and hapi take it. */
function isHandler(program: Program, fn: SyntaxNode): boolean {
  if (fn.parent?.type === 'arguments') return routeOf(program, fn.parent.parent!) !== undefined;
  const entry = fn.parent?.type === 'pair' ? fn.parent : fn;
  const options = entry.parent;
  if ((entry.field('key') ?? entry.field('name'))?.text !== 'handler' || options?.type !== 'object') return false;
  const node = options.parent?.type === 'array' ? options.parent.parent : options.parent;
  const call = node?.type === 'arguments' ? program.shape(node.parent!) : undefined;
  return call?.kind === 'call' && (call.method === 'route' || routeOf(program, call.node) !== undefined);
}

/** What a parameter holds if a web framework fills it from the request. */
export function ofHandler(program: Program, { site, path, parameter }: Write, variable: Variable): Value | undefined {
  const { fn, index } = parameter!;
  const remote = (name: string) => [origin(name, variable, site, 'remote')];
  const routes = routesOf(fn);
  if (routes.some((route) => new RegExp(`<(?:int|float|uuid):${variable.name}>`).test(route))) return [FIXED];
  if (routes.length > 0 && !/^request$|: *(?:int|float|bool)\b|Depends/.test(site.text)) return remote(variable.name);
  if (REQUEST_DECORATOR.test(site.text)) return remote(variable.name);

  const isRequest = index === 0 && isHandler(program, fn);
  // A request that is taken apart in place has no name to be known by.
  const name = ['req', ...path].join('.');
  return isRequest && sourceOf(name) ? remote(name) : undefined;
}
