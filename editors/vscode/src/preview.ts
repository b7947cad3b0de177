/** The WGSL preview: a read-only document with the translation of a SPIR-V source document. */

import * as vscode from "vscode";
import { coalesce } from "./coalesce";
import { ContentProvider } from "./content_provider";
import { getCursorLine, getVisibleEditors, createLineRange } from "./editors";
import { showPreviewTab } from "./preview_tabs";
import type { Server } from "./server";
import { EMPTY_TRANSLATION, applyDelta } from "./wgsl_delta";
import { PREVIEW_SCHEME, getFileName, getPreviewUri, getSourceUri, isSameUri } from "./uris";

const MAPPED_LINE_DECORATION = vscode.window.createTextEditorDecorationType({
  isWholeLine: true,
  backgroundColor: new vscode.ThemeColor("editor.wordHighlightStrongBackground"),
  overviewRulerColor: new vscode.ThemeColor("editorOverviewRuler.wordHighlightStrongForeground"),
});

/** The translation of one source document. Its source map links the cursors of the two documents. */
class Preview {
  translation = EMPTY_TRANSLATION;
  readonly uri: vscode.Uri;

  constructor(
    readonly source: vscode.Uri,
    private readonly server: Server,
    private readonly changeEmitter: vscode.EventEmitter<vscode.Uri>,
  ) {
    this.uri = getPreviewUri(source);
  }

  readonly refresh = coalesce(async () => {
    const previous = this.translation;
    try {
      await vscode.workspace.openTextDocument(this.source).then(undefined, () => {
        throw new Error(`${getFileName(this.source)} was closed, moved or deleted`);
      });
      const delta = await this.server.executeCommand(
        "spvls.showWgslDelta",
        this.source.toString(),
        getCursorLine(this.source),
        previous.resultId,
      );
      this.translation = applyDelta(previous, delta);
    } catch (error) {
      this.translation = { lines: (error as Error).message.split("\n").map((line) => `// ${line}`), sourceMap: [] };
    }
    if (this.translation.lines !== previous.lines) this.changeEmitter.fire(this.uri);
    this.syncCursor();
  });

  /** Shows another module of the source, if the cursor has left this one. */
  followCursor(): void {
    const line = getCursorLine(this.source);
    const [first, last] = this.translation.moduleLines ?? [0, Infinity];
    if (line !== undefined && (line < first || line > last)) void this.refresh();
  }

  syncCursor(): void {
    const editor = vscode.window.activeTextEditor;
    if (!editor) return;
    const { sourceMap } = this.translation;
    const { line } = editor.selection.active;
    if (isSameUri(editor.document.uri, this.source)) {
      const wgslLines = this.findWgslLines(new Set([line]));
      highlightLines(this.source, []);
      highlightLines(this.uri, wgslLines);
      if (wgslLines.length === 0) void this.highlightUses();
    } else if (isSameUri(editor.document.uri, this.uri)) {
      highlightLines(this.uri, []);
      highlightLines(this.source, sourceMap[line] ?? []);
    }
  }

  /** A constant, variable or parameter that has no line of WGSL maps to the lines of its uses. */
  private readonly highlightUses = coalesce(async () => {
    const line = getCursorLine(this.source);
    if (line === undefined || this.translation.sourceMap.length === 0) return;
    // `refresh` reports a failure of the server.
    const uses = await this.server.executeCommand("spvls.findUseLines", this.source.toString(), line).catch(() => []);
    if (uses.length > 0 && line === getCursorLine(this.source)) {
      highlightLines(this.uri, this.findWgslLines(new Set([line, ...uses])));
    }
  });

  private findWgslLines(sourceLines: Set<number>): number[] {
    return this.translation.sourceMap.flatMap((lines, index) =>
      lines.some((line) => sourceLines.has(line)) ? [index] : [],
    );
  }
}

/** Highlights `lines` and scrolls to the last, since the others are its operands or its header. */
function highlightLines(uri: vscode.Uri, lines: number[]): void {
  for (const editor of getVisibleEditors(uri)) {
    editor.setDecorations(MAPPED_LINE_DECORATION, lines.map(createLineRange));
    if (lines.length > 0) {
      editor.revealRange(createLineRange(Math.max(...lines)), vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    }
  }
}

/** Provides the preview documents, and refreshes each visible one after its source is checked. */
export class PreviewProvider extends ContentProvider {
  private readonly previewsBySource = new Map<string, Preview>();

  constructor(context: vscode.ExtensionContext, server: Server) {
    super(context, server, PREVIEW_SCHEME);
    context.subscriptions.push(
      server.onDidCheck(({ uri }) =>
        this.getVisiblePreviews()
          .find(({ source }) => isSameUri(source, uri))
          ?.refresh(),
      ),
      vscode.window.onDidChangeVisibleTextEditors(() => this.refreshVisiblePreviews()),
      vscode.window.onDidChangeTextEditorSelection(() => {
        for (const preview of this.getVisiblePreviews()) preview.followCursor();
        this.syncCursor();
      }),
      vscode.window.onDidChangeActiveTextEditor(() => this.syncCursor()),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document.uri.scheme === PREVIEW_SCHEME) this.syncCursor();
      }),
    );
  }

  /** Opens the preview of `source`. If `line` is given, moves the cursor there, which reveals its WGSL. */
  async show(source: vscode.Uri, line?: number): Promise<void> {
    const [editor] = getVisibleEditors(source);
    if (editor && line !== undefined && line !== editor.selection.active.line) {
      editor.selection = new vscode.Selection(line, 0, line, 0);
    }
    await showPreviewTab(source);
    this.syncCursor();
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const { lines } = (await this.getOrCreatePreview(getSourceUri(uri))).translation;
    return [...lines, ""].join("\n");
  }

  protected releaseDocument(uri: vscode.Uri): void {
    this.previewsBySource.delete(uri.query);
  }

  private async getOrCreatePreview(source: vscode.Uri): Promise<Preview> {
    let preview = this.previewsBySource.get(source.toString());
    if (!preview) {
      preview = new Preview(source, this.server, this.changeEmitter);
      this.previewsBySource.set(source.toString(), preview);
      await preview.refresh();
    }
    return preview;
  }

  private getVisiblePreviews(): Preview[] {
    return [...this.previewsBySource.values()].filter(({ uri }) => getVisibleEditors(uri).length > 0);
  }

  private syncCursor(): void {
    for (const preview of this.getVisiblePreviews()) preview.syncCursor();
  }

  /** A hidden preview is not updated, so it is refreshed when it becomes visible. */
  private refreshVisiblePreviews(): void {
    for (const editor of vscode.window.visibleTextEditors) editor.setDecorations(MAPPED_LINE_DECORATION, []);
    for (const preview of this.getVisiblePreviews()) void preview.refresh();
  }
}
