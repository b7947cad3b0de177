/** The geometry of the graph, and the size and text of a block or a collapsed region. */

import type { Link, TreeNode } from "./tree";

export const FONT_SIZE = 12;
export const ROW_HEIGHT = 16;
export const PADDING = 8;

/** Leaves space for the title, which is enlarged when the view is zoomed out. */
const MIN_SIZE = { width: 240, height: 64 };
const COLLAPSED_SIZE = { width: 800, height: 88 };
const LEADING_ROW_COUNT = 5;
const TRAILING_ROW_COUNT = 3;
const MAX_ROW_LENGTH = 52;

export type MeasureWidth = (text: string) => number;

export interface Point {
  x: number;
  y: number;
}

export interface Route {
  kind: Link["kind"];
  points: Point[];
  hasArrow: boolean;
  caption?: Point & { text: string };
}

/** The position of a box is relative to its parent. All other coordinates are relative to the box. */
export interface Box extends Point {
  node: TreeNode;
  width: number;
  height: number;
  /** Where an edge to its first block ends. */
  entry: Point;
  /** Where each of `node.links` crosses its bottom side. */
  exitXs: number[];
  rows: string[];
  /** Empty for a block or a collapsed region. */
  children: Box[];
  routes: Route[];
}

export function createLeafBox(node: TreeNode, measureWidth: MeasureWidth): Box {
  const isBlock = "block" in node;
  const summary = `${node.blockCount} ${node.blockCount === 1 ? "block" : "blocks"}`;
  const rows = (isBlock ? [node.title, ...elideLines(node.block.lines)] : [`▸ ${node.title}`, summary]).map((row) =>
    truncateText(row),
  );
  const minSize = isBlock ? MIN_SIZE : COLLAPSED_SIZE;
  const width = Math.max(minSize.width, ...rows.map((row) => measureWidth(row) + 2 * PADDING));
  const height = Math.max(minSize.height, rows.length * ROW_HEIGHT + PADDING);
  const exitXs = node.links.map((_, index) => (width * (index + 1)) / (node.links.length + 1));
  return { node, x: 0, y: 0, width, height, entry: { x: width / 2, y: 0 }, exitXs, rows, children: [], routes: [] };
}

/** Elides the middle of a long block, so that its OpPhi instructions and its terminator stay visible. */
function elideLines(lines: string[]): string[] {
  const elidedCount = lines.length - LEADING_ROW_COUNT - TRAILING_ROW_COUNT;
  return elidedCount > 1
    ? [...lines.slice(0, LEADING_ROW_COUNT), `… ${elidedCount} more`, ...lines.slice(-TRAILING_ROW_COUNT)]
    : lines;
}

export function truncateText(text: string, maxLength = MAX_ROW_LENGTH): string {
  return text.length > maxLength ? `${text.slice(0, maxLength - 1)}…` : text;
}
