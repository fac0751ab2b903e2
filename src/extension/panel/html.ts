import { randomBytes } from 'node:crypto';

/** The page can run one script, and can load nothing but the styles and the icon font under `source`. */
export function pageHtml(source: string, uriOf: (asset: string) => string): string {
  const nonce = randomBytes(16).toString('hex');
  const policy = [
    "default-src 'none'",
    "base-uri 'none'",
    "form-action 'none'",
    `style-src ${source}`,
    `font-src ${source}`,
    `script-src 'nonce-${nonce}'`,
  ];
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Countersign</title>
    <link rel="stylesheet" href="${uriOf('panel.css')}">
  </head>
  <body>
    <div id="root"></div>
    <script nonce="${nonce}" src="${uriOf('panel.js')}"></script>
  </body>
</html>`;
}
