/** Shows two modules in the diff editor, as listings in which corresponding ids have the same name. */

import * as vscode from "vscode";
import { ContentProvider } from "./content_provider";
import { createLineRange, getCursorLine, getVisibleEditors } from "./editors";
import { LANGUAGE_ID } from "./hosts";
import { showNotification } from "./notify";
import type { Commands } from "./protocol";
import type { Server } from "./server";
import { LISTING_SCHEME, getFileName, getFileUri, getListingUri, listOtherFiles } from "./uris";

const MAX_LISTED_FILE_COUNT = 5000;
/** The time of VS Code's diff is quadratic in the number of differing lines, and it gives up after 5 seconds. */
const MAX_DIFFERENCE_COUNT = 4000;

type CompareArguments = Parameters<Commands["spvls.compare"]>;

/** The query of a listing's URI. It suffices to compute the listing again after the window is reloaded. */
interface ListingQuery {
  side: "old" | "new";
  args: CompareArguments;
}

export class ComparisonProvider extends ContentProvider {
  private readonly textsByUri = new Map<string, string>();

  constructor(context: vscode.ExtensionContext, server: Server) {
    super(context, server, LISTING_SCHEME);
  }

  /** Asks for a second file. `source` is on the left, and both sides use its ids. */
  async show(source: vscode.Uri, language: CompareArguments[2]): Promise<void> {
    const line = getCursorLine(source);
    const other = await selectOtherFile(source);
    if (!other) return;
    const args: CompareArguments = [source.toString(), other.toString(), language, line, MAX_DIFFERENCE_COUNT];
    const comparison = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: "Comparing modules" },
      () => this.server.executeCommand("spvls.compare", ...args),
    );
    const storeListing = (side: ListingQuery["side"], file: vscode.Uri): vscode.Uri => {
      const uri = getListingUri(file, language, JSON.stringify({ side, args } satisfies ListingQuery));
      this.textsByUri.set(uri.toString(), comparison[side]);
      this.changeEmitter.fire(uri);
      return uri;
    };
    const [oldUri, newUri] = [storeListing("old", source), storeListing("new", other)];
    const scope = language === "wgsl" ? "WGSL" : comparison.scope;
    const title = `${getFileName(source)} ↔ ${getFileName(other)}${scope ? ` (${scope})` : ""}`;
    if (comparison.scope) {
      const reason = `Over ${MAX_DIFFERENCE_COUNT} lines differ`;
      showNotification(
        "info",
        `${reason}, so only ${scope} and what it uses are shown. Run "spvls diff" for the rest.`,
      );
    }
    const [oldRange, newRange] = comparison.cursorLines?.map(createLineRange) ?? [];
    // The selection applies to the right side. Without one, VS Code goes to the first difference.
    await vscode.commands.executeCommand("vscode.diff", oldUri, newUri, title, { preview: false, selection: newRange });
    const [oldEditor] = getVisibleEditors(oldUri);
    if (oldEditor && oldRange) {
      oldEditor.revealRange(oldRange, vscode.TextEditorRevealType.InCenter);
      oldEditor.selection = new vscode.Selection(oldRange.start, oldRange.end);
    }
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const { side, args } = JSON.parse(uri.query) as ListingQuery;
    return this.textsByUri.get(uri.toString()) ?? (await this.server.executeCommand("spvls.compare", ...args))[side];
  }

  protected releaseDocument(uri: vscode.Uri): void {
    this.textsByUri.delete(uri.toString());
  }
}

async function selectOtherFile(source: vscode.Uri): Promise<vscode.Uri | undefined> {
  // The items are a promise, so that the list takes the keyboard focus during the search for files.
  const selected = await vscode.window.showQuickPick(listFileItems(source), {
    placeHolder: `Select the module to compare ${getFileName(source)} with`,
    matchOnDescription: true,
  });
  return selected && (selected.uri ?? (await vscode.window.showOpenDialog({ openLabel: "Compare" }))?.[0]);
}

/** Lists the open assembly documents, which may have unsaved edits, the workspace's SPIR-V files, and a file dialog. */
async function listFileItems(source: vscode.Uri): Promise<(vscode.QuickPickItem & { uri?: vscode.Uri })[]> {
  const openUris = vscode.workspace.textDocuments
    .filter(({ languageId, uri }) => languageId === LANGUAGE_ID && uri.scheme !== LISTING_SCHEME)
    .map(({ uri }) => uri);
  const fileUris = await vscode.workspace.findFiles("**/*.{spv,spvasm}", undefined, MAX_LISTED_FILE_COUNT);
  const items = listOtherFiles(source, [...openUris, ...fileUris]).map((uri) => {
    const label = getFileName(uri);
    return { label, description: vscode.workspace.asRelativePath(getFileUri(uri)).slice(0, -label.length - 1), uri };
  });
  return [...items, { label: "Browse…", alwaysShow: true }];
}
