/** The messages between the panel, in the extension host, and its page, in the webview. */

import type { ControlFlowGraph } from "../protocol";

/** From the panel to the page. */
export interface PanelMessage {
  /** The graph, or an error message. */
  content: ControlFlowGraph | string;
  /** The URI of the document. */
  source: string;
  cursorLine: number;
}

/** From the page to the panel. */
export type PageMessage = { kind: "ready" } | { kind: "jump"; line: number };
