import * as vscode from "vscode";
import type { Server } from "./server";

/** Provides the read-only documents of one URI scheme, whose text comes from the server. */
export abstract class ContentProvider implements vscode.TextDocumentContentProvider {
  protected readonly changeEmitter = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changeEmitter.event;

  constructor(
    context: vscode.ExtensionContext,
    protected readonly server: Server,
    scheme: string,
  ) {
    context.subscriptions.push(
      vscode.workspace.registerTextDocumentContentProvider(scheme, this),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => uri.scheme === scheme && this.releaseDocument(uri)),
    );
  }

  abstract provideTextDocumentContent(uri: vscode.Uri): Promise<string>;

  /** Drops the state of the closed document `uri`. */
  protected abstract releaseDocument(uri: vscode.Uri): void;
}
