/** The picker for the target environment. */

import * as vscode from "vscode";
import type { Server } from "./server";

/** Lists the current target first, and then webgpu, which would otherwise be last of more than twenty. */
export async function pickTarget(server: Server, source: vscode.Uri): Promise<string | undefined> {
  const currentTarget = server.getStatus(source)?.target;
  const targets = await server.executeCommand("spvls.targets");
  const firstTargets = [currentTarget, "webgpu"].flatMap((name) => targets.filter((target) => target === name));
  const items = [...new Set([...firstTargets, ...targets])].map((label) => ({
    label,
    description: label === currentTarget ? "current" : "",
  }));
  return (await vscode.window.showQuickPick(items, { placeHolder: "Select the target environment" }))?.label;
}
