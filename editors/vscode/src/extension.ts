/** The entry point: creates the server and the views, and registers the commands. */

import * as vscode from "vscode";
import { goToLocation, writeBinary } from "./binary";
import { ComparisonProvider } from "./comparison";
import { registerDisassembly } from "./disassembly";
import { getCursorLine, revealCursorAfterRefactoring } from "./editors";
import { GraphPanel } from "./graph/panel";
import { detectLanguages } from "./hosts";
import { showNotification } from "./notify";
import { PreviewProvider } from "./preview";
import { createPreviewFollower, restorePreviewTabs } from "./preview_tabs";
import { Server } from "./server";
import { watchSource } from "./sources";
import { StatusItem } from "./status";
import { pickTarget } from "./target";

type DocumentCommand = (source: vscode.Uri, line?: number) => Promise<void>;

let server: Server;

export function activate(context: vscode.ExtensionContext): void {
  server = new Server(context);
  const previews = new PreviewProvider(context, server);
  const comparisons = new ComparisonProvider(context, server);
  const graph = new GraphPanel(context, server);
  new StatusItem(context, server);

  const commands: Record<string, DocumentCommand> = {
    "spvls.view.wgsl": (source, line) => previews.show(source, line),
    "spvls.view.cfg": (source, line) => graph.show(source, line),
    "spvls.view.diff": (source) => comparisons.show(source, "spvasm"),
    "spvls.view.wgslDiff": (source) => comparisons.show(source, "wgsl"),
    "spvls.assemble": (source, line) => writeBinary(server, source, line ?? getCursorLine(source)),
    "spvls.chooseTarget": (source) => chooseTarget(source),
    "spvls.goToId": (source) => goToLocation(server, source),
  };
  context.subscriptions.push(
    detectLanguages(),
    registerDisassembly(server),
    revealCursorAfterRefactoring(),
    restorePreviewTabs(context.workspaceState),
    watchSource(server, createPreviewFollower()),
    watchSource(server, (source) => graph.follow(source)),
    vscode.commands.registerCommand("spvls.restart", () => server.restart()),
    ...Object.entries(commands).map(([name, handler]) =>
      vscode.commands.registerCommand(name, wrapDocumentCommand(handler)),
    ),
  );
}

export function deactivate(): Promise<void> {
  return server.stop();
}

/**
 * Adapts `handler` to each caller's arguments. A code lens passes a string and a line, an editor title button passes a
 * Uri and its group, and the command palette passes nothing.
 */
function wrapDocumentCommand(handler: DocumentCommand) {
  return async (uriArgument?: vscode.Uri | string, line?: unknown): Promise<void> => {
    const activeDocument = vscode.window.activeTextEditor?.document;
    const explicitUri = typeof uriArgument === "string" ? vscode.Uri.parse(uriArgument) : uriArgument;
    const source = explicitUri ?? activeDocument?.uri;
    if (!source) return showNotification("error", "Open a SPIR-V file first");
    try {
      await handler(source, typeof line === "number" ? line : undefined);
    } catch (error) {
      showNotification("error", (error as Error).message);
    }
  };
}

async function chooseTarget(source: vscode.Uri): Promise<void> {
  const target = await pickTarget(server, source);
  if (!target) return;
  await server.executeCommand("spvls.setTarget", source.toString(), target, getCursorLine(source));
}
