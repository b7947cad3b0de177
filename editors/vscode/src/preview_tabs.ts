/** The tabs of the WGSL preview: opens one in place of another, and reopens them after a reload of the window. */

import * as vscode from "vscode";
import { coalesce } from "./coalesce";
import { PREVIEW_SCHEME, getPreviewUri, getSourceUri, isSameUri } from "./uris";

const STATE_KEY = "previewTabs";

type SavedTab = { uri: string; viewColumn: vscode.ViewColumn };

function listPreviewTabs(): { tab: vscode.Tab; uri: vscode.Uri }[] {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .flatMap((tab) =>
      tab.input instanceof vscode.TabInputText && tab.input.uri.scheme === PREVIEW_SCHEME
        ? [{ tab, uri: tab.input.uri }]
        : [],
    );
}

async function openTab(uri: vscode.Uri, viewColumn: vscode.ViewColumn): Promise<void> {
  await vscode.window.showTextDocument(uri, { viewColumn, preserveFocus: true, preview: false });
}

/** Shows the preview of `source`, in place of every other preview that is not pinned. */
export async function showPreviewTab(source: vscode.Uri): Promise<void> {
  const uri = getPreviewUri(source);
  const tabs = listPreviewTabs();
  const reused = tabs.find((entry) => isSameUri(entry.uri, uri)) ?? tabs.find(({ tab }) => !tab.isPinned);
  const viewColumn = reused?.tab.group.viewColumn;
  const isOverSource = !viewColumn || viewColumn === findColumn(source);
  await openTab(uri, isOverSource ? vscode.ViewColumn.Beside : viewColumn);
  const staleTabs = listPreviewTabs().filter((entry) => !entry.tab.isPinned && !isSameUri(entry.uri, uri));
  await vscode.window.tabGroups.close(
    staleTabs.map(({ tab }) => tab),
    true,
  );
}

function findColumn(source: vscode.Uri): vscode.ViewColumn | undefined {
  return vscode.window.visibleTextEditors.find(({ document }) => isSameUri(document.uri, source))?.viewColumn;
}

/** Returns a function that switches a visible preview to a source. A hidden one would cover the user's tab. */
export function createPreviewFollower(): (source: vscode.Uri) => Promise<void> {
  let latestSource: vscode.Uri;
  const switchTab = coalesce(async () => {
    const visibleTabs = listPreviewTabs().filter(({ tab }) => tab.isActive);
    const isShown = visibleTabs.some(({ uri }) => isSameUri(getSourceUri(uri), latestSource));
    if (!isShown && visibleTabs.some(({ tab }) => !tab.isPinned)) await showPreviewTab(latestSource);
  });
  return (source) => {
    latestSource = source;
    return switchTab();
  };
}

/** VS Code does not restore the tab of a virtual document, so `state` records the visible ones. */
export function restorePreviewTabs(state: vscode.Memento): vscode.Disposable {
  for (const { uri, viewColumn } of state.get<SavedTab[]>(STATE_KEY, [])) {
    void openTab(vscode.Uri.parse(uri), viewColumn);
  }
  return vscode.window.tabGroups.onDidChangeTabs(() => {
    const savedTabs = listPreviewTabs()
      .filter(({ tab }) => tab.isActive)
      .map(({ tab, uri }): SavedTab => ({ uri: uri.toString(), viewColumn: tab.group.viewColumn }));
    if (JSON.stringify(savedTabs) !== JSON.stringify(state.get(STATE_KEY, []))) void state.update(STATE_KEY, savedTabs);
  });
}
