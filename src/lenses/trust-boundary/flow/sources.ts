/** Who chooses a value: a remote peer, a function's caller, the command line, the environment, or nobody we can name. */
export type Source = 'remote' | 'caller' | 'command-line' | 'environment' | 'unknown';

const REQUEST_PARTS =
  'query|body|params?|headers?|url|originalUrl|nextUrl|host|hostname|path|pathname|cookies|files?|payload|get|text|formData|' +
  'args|form|values|json|data|GET|POST|FILES|META|COOKIES|get_json|get_data|query_params|path_params|match_info|post|rel_url';

const SOURCES: [RegExp, Source][] = [
  [new RegExp(`(?:^|\\.)(?:req|request)\\.(?:${REQUEST_PARTS})(?:\\.|$)`), 'remote'],
  [/^ctx\.(?:query|params|path|url|headers)\b|^event\.(?:queryStringParameters|pathParameters)\b/, 'remote'],
  [/^self\.get_(?:query_|body_)?arguments?$/, 'remote'],
  [/^(?:window\.|document\.)?location\.(?:hash|search|href|pathname)\b/, 'remote'],
  [/^document\.(?:URL|documentURI|referrer|cookie)\b|^window\.name$/, 'remote'],
  [/^(?:process\.|sys\.|Deno\.)?(?:argv|stdin)\b|^Deno\.args\b/, 'command-line'],
  [/^(?:process\.env|(?:os\.)?environ|(?:os\.)?getenv)\b/, 'environment'],
];

/** Who chooses the value at an origin such as `req.query.id`, where its spelling says so. */
export function sourceOf(origin: string): Source | undefined {
  return SOURCES.find(([pattern]) => pattern.test(origin))?.[1];
}

/** Names whose members may be input, even when they are imported. */
export const CARRIES_INPUT = /^(?:request|flask|sys|os|process|argv|stdin|environ|getenv)$/;

/** Origins that the program or its platform fixes. */
export const IS_FIXED =
  /^(?:__\w+__|__dirname|__filename|[A-Z][A-Z\d_]+|Math|Date|Promise|Object|Array|Buffer|String|import)(?:\.|$)|^(?:process|sys|os)\.(?!argv|stdin|env|getenv)|^flask\.(?!request)|^(?:this|self|cls)\.[A-Z][A-Z\d_]+$/;
