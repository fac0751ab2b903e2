import { randomBytes } from 'node:crypto';
import * as vscode from 'vscode';

/** Loads the panel's bundle. The page can run that one script, and can load nothing from anywhere else. */
export function loadPage(panel: vscode.WebviewPanel, extension: vscode.Uri): void {
  const { webview } = panel;
  const assets = vscode.Uri.joinPath(extension, 'dist');
  const uri = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const nonce = randomBytes(16).toString('hex');
  const policy = [
    "default-src 'none'",
    "base-uri 'none'",
    "form-action 'none'",
    `style-src ${webview.cspSource}`,
    `font-src ${webview.cspSource}`,
    `script-src 'nonce-${nonce}'`,
  ];
  panel.iconPath = vscode.Uri.joinPath(extension, 'media', 'tab.svg');
  webview.options = { enableScripts: true, enableForms: false, enableCommandUris: false, localResourceRoots: [assets] };
  webview.html = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Countersign</title>
    <link rel="stylesheet" href="${uri('panel.css')}">
  </head>
  <body>
    <div id="root"></div>
    <script nonce="${nonce}" src="${uri('panel.js')}"></script>
  </body>
</html>`;
}
