import * as vscode from "vscode";
import { coalesce } from "../coalesce";
import { getCursorLine, getVisibleEditors, createLineRange } from "../editors";
import type { Server } from "../server";
import { getFileName, isSameUri } from "../uris";
import type { PageMessage, PanelMessage } from "./messages";

const VIEW_TYPE = "spvls.graph";

/** The single control-flow graph panel. It shows the function that contains the cursor, and updates after edits. */
export class GraphPanel {
  private panel: vscode.WebviewPanel | undefined;
  private cursor: { source: vscode.Uri; line: number } | undefined;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    context.subscriptions.push(
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: async (panel) => this.attachPanel(panel),
      }),
      server.onDidCheck(({ uri }) => {
        if (this.cursor && isSameUri(this.cursor.source, uri)) void this.refresh();
      }),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor: { document, selection } }) => {
        if (this.cursor && isSameUri(this.cursor.source, document.uri) && this.cursor.line !== selection.active.line) {
          this.cursor.line = selection.active.line;
          void this.refresh();
        }
      }),
    );
  }

  async show(source: vscode.Uri, line?: number): Promise<void> {
    this.cursor = { source, line: line ?? getCursorLine(source) ?? 0 };
    if (this.panel) this.panel.reveal(undefined, true);
    else {
      const position = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
      this.attachPanel(vscode.window.createWebviewPanel(VIEW_TYPE, "Control Flow", position));
    }
    await this.refresh();
  }

  /** Shows `source` in the panel, if that is open, without revealing it. */
  follow(source: vscode.Uri): void {
    this.cursor = { source, line: getCursorLine(source) ?? 0 };
    void this.refresh();
  }

  private readonly refresh = coalesce(async () => {
    if (!this.cursor || !this.panel) return;
    const { source, line } = this.cursor;
    this.panel.title = `Control Flow: ${getFileName(source)}`;
    if (!this.panel.visible) return;
    const content = await this.server
      .executeCommand("spvls.showCfg", source.toString(), line)
      .catch((error: Error) => error.message);
    await this.panel?.webview.postMessage({
      content,
      source: source.toString(),
      cursorLine: line,
    } satisfies PanelMessage);
  });

  /** `panel` is new, or was restored after a reload of the window. */
  private attachPanel(panel: vscode.WebviewPanel): void {
    // VS Code restores a hidden panel only when it is shown, and by then there may be another.
    this.panel?.dispose();
    this.panel = panel;
    const bundleDirectory = vscode.Uri.joinPath(this.context.extensionUri, "dist");
    panel.webview.options = { enableScripts: true, localResourceRoots: [bundleDirectory] };
    panel.webview.html = buildPageHtml(panel.webview, bundleDirectory);
    panel.webview.onDidReceiveMessage((message: PageMessage) =>
      message.kind === "ready" ? this.refresh() : this.revealLine(message.line),
    );
    panel.onDidDispose(() => (this.panel = undefined));
  }

  private async revealLine(line: number): Promise<void> {
    if (!this.cursor) return;
    const { source } = this.cursor;
    const viewColumn = getVisibleEditors(source)[0]?.viewColumn ?? vscode.ViewColumn.One;
    await vscode.window.showTextDocument(source, { viewColumn, selection: createLineRange(line) });
  }
}

/** The HTML contains no text from the shader, which is sent in messages and inserted as text nodes. */
function buildPageHtml(webview: vscode.Webview, bundleDirectory: vscode.Uri): string {
  const getResourceUri = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(bundleDirectory, name));
  const policy = `default-src 'none'; script-src ${webview.cspSource}; style-src ${webview.cspSource}`;
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <link rel="stylesheet" href="${getResourceUri("graph.css")}">
  </head>
  <body>
    <header>
      <h1></h1>
      <button id="zoom-out" aria-label="Zoom out">−</button>
      <button id="zoom-in" aria-label="Zoom in">+</button>
      <button id="fit" title="Show the whole function, collapsing constructs as needed">Fit</button>
      <button id="collapse">Collapse all</button>
      <button id="expand">Expand all</button>
    </header>
    <nav aria-label="Constructs around the cursor"></nav>
    <main></main>
    <script src="${getResourceUri("graph.js")}"></script>
  </body>
</html>`;
}
