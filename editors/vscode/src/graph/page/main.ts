/** The script of the control-flow graph webview. */

import type { ControlFlowGraph } from "../../protocol";
import type { PageMessage, PanelMessage } from "../messages";
import { FONT_SIZE } from "./boxes";
import { computeLayout } from "./layout";
import { renderGraph, type Drawing } from "./render";
import { buildRegionTree, listAncestors, type RegionTree, type TreeNode } from "./tree";
import { getCenter, Viewport } from "./viewport";

/** Each edit of the function redraws all of its blocks, during which the page is unresponsive. */
const MAX_BLOCK_COUNT = 2500;
const MAX_BREADCRUMB_COUNT = 12;
const ZOOM_STEP = 1.25;
const INITIAL_ZOOM = 0.85;
/** The name of the smallest block is then 9 pixels high. */
const MIN_FIT_ZOOM = 0.14;

const host = acquireVsCodeApi();
const heading = document.querySelector("h1")!;
const breadcrumbs = document.querySelector("nav")!;
const container = document.querySelector("main")!;
const viewport = new Viewport(container);
const measuringContext = document.createElement("canvas").getContext("2d")!;

let displayed: { graph: ControlFlowGraph; tree: RegionTree; cursorIndex: number } | undefined;
let drawing: Drawing | undefined;
/** Identifies the function to which the zoom factor and `collapsedTitles` apply. */
let functionKey = "";
let collapsedTitles = new Set<string>();

function postToPanel(message: PageMessage): void {
  host.postMessage(message);
}

function measureWidth(text: string): number {
  return measuringContext.measureText(text).width;
}

function showGraph({ content, source, cursorLine }: PanelMessage): void {
  if (typeof content === "string") return showMessage("", content);
  const { function: name, blocks } = content;
  if (blocks.length === 0) return showMessage(name, "This function has no blocks.");
  if (blocks.length > MAX_BLOCK_COUNT) {
    return showMessage(name, `This function has ${blocks.length} blocks, and at most ${MAX_BLOCK_COUNT} can be drawn.`);
  }
  heading.textContent = name;
  measuringContext.font = `bold ${FONT_SIZE}px ${getComputedStyle(container).fontFamily}`;
  if (functionKey !== `${source} ${name}`) {
    functionKey = `${source} ${name}`;
    collapsedTitles = new Set();
    viewport.zoom = INITIAL_ZOOM;
    displayed = undefined;
  }
  const previous = displayed;
  const previousCenter = previous && getCenter(findCursorButton());
  const isUnchanged = previous && getRenderKey(previous.graph) === getRenderKey(content);
  const cursorIndex = Math.max(
    blocks.findLastIndex(({ line }) => line <= cursorLine),
    0,
  );
  displayed = { graph: content, tree: isUnchanged ? previous.tree : buildRegionTree(content), cursorIndex };
  renderBreadcrumbs();
  if (isUnchanged) markCursorButton();
  else {
    redrawGraph();
    viewport.moveElement(findCursorButton(), previousCenter);
  }
  viewport.revealElement(findCursorButton());
  // A graph that fits is shown whole.
  if (!previous && viewport.getZoomToFit(drawing!.svg.viewBox.baseVal) >= INITIAL_ZOOM)
    viewport.moveElement(drawing!.svg);
}

/** Returns a key for everything that is rendered. It omits a block's line, which changes with any edit above it. */
function getRenderKey({ edges, constructs, blocks }: ControlFlowGraph): string {
  return JSON.stringify([edges, constructs, blocks.map(({ id, lines, reachable }) => [id, lines, reachable])]);
}

function showMessage(title: string, message: string): void {
  displayed = drawing = undefined;
  heading.textContent = title;
  breadcrumbs.replaceChildren();
  container.replaceChildren(message);
}

function redrawGraph(): void {
  drawing = renderGraph(computeLayout(displayed!.tree, collapsedTitles, measureWidth), measureWidth, activateNode);
  viewport.replaceSvg(drawing.svg);
  markCursorButton();
}

/** Returns the button of `node`, or else of the collapsed region that hides it. */
function findButton(node: TreeNode): SVGElement {
  return listAncestors(node)
    .map((ancestor) => drawing!.buttons.get(ancestor))
    .find(Boolean)!;
}

function findCursorButton(): SVGElement {
  return findButton(displayed!.tree.blocks[displayed!.cursorIndex]!);
}

function markCursorButton(): void {
  container.querySelector(".current")?.classList.remove("current");
  findCursorButton().classList.add("current");
}

/** Lists the constructs around the cursor's block, whose title bars are often out of view, as links to them. */
function renderBreadcrumbs(): void {
  const { tree, cursorIndex } = displayed!;
  const nodes = listAncestors(tree.blocks[cursorIndex]!).filter((node) => node !== tree.root);
  const links = nodes.slice(0, MAX_BREADCRUMB_COUNT).map((node) => {
    const link = Object.assign(document.createElement("a"), { href: "#", textContent: node.title });
    link.addEventListener("click", () => viewport.moveElement(findButton(node)));
    return link;
  });
  breadcrumbs.replaceChildren(...links);
}

function activateNode(node: TreeNode): void {
  if ("block" in node) return postToPanel({ kind: "jump", line: displayed!.graph.blocks[node.entry]!.line });
  if (!collapsedTitles.delete(node.title)) collapsedTitles.add(node.title);
  redrawAround(node);
  findButton(node).focus({ preventScroll: true });
}

/** Redraws the graph, and keeps `node` at its position in the view. */
function redrawAround(node: TreeNode): void {
  const center = getCenter(findButton(node));
  redrawGraph();
  viewport.moveElement(findButton(node), center);
}

/** Collapses exactly the regions that have from 2 to `blockCount` blocks. A single block is smaller expanded. */
function collapseRegions(blockCount: number): void {
  const regions = displayed!.tree.regions.filter((region) => region.blockCount > 1 && region.blockCount <= blockCount);
  collapsedTitles = new Set(regions.map(({ title }) => title));
}

function setAllCollapsed(isCollapsed: boolean): void {
  const central = viewport.findCentralElement([...drawing!.buttons.values()]);
  const [node] = [...drawing!.buttons].find(([, button]) => button === central)!;
  collapseRegions(isCollapsed ? Infinity : 0);
  redrawAround(node);
}

/** Collapses ever larger regions until the whole graph fits with legible names. */
function fitGraph(): void {
  const { tree } = displayed!;
  const getZoom = () => viewport.getZoomToFit(computeLayout(tree, collapsedTitles, measureWidth));
  for (let blockCount = 2; getZoom() < MIN_FIT_ZOOM && blockCount < 2 * tree.blocks.length; blockCount *= 2) {
    collapseRegions(blockCount);
  }
  viewport.zoom = getZoom();
  redrawGraph();
  viewport.moveElement(drawing!.svg);
}

const actionsByButtonId: Record<string, () => void> = {
  "zoom-in": () => viewport.setZoom(viewport.zoom * ZOOM_STEP),
  "zoom-out": () => viewport.setZoom(viewport.zoom / ZOOM_STEP),
  fit: fitGraph,
  collapse: () => setAllCollapsed(true),
  expand: () => setAllCollapsed(false),
};
for (const [id, runAction] of Object.entries(actionsByButtonId)) {
  document.getElementById(id)!.addEventListener("click", () => displayed && runAction());
}
window.addEventListener("message", ({ data }: MessageEvent<PanelMessage>) => showGraph(data));
postToPanel({ kind: "ready" });
