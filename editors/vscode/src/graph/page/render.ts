/** Renders a graph layout as SVG. */

import { FONT_SIZE, PADDING, ROW_HEIGHT, type Box, type MeasureWidth, type Point, type Route } from "./boxes";
import { TITLE_HEIGHT } from "./layout";
import type { TreeNode } from "./tree";

export interface Drawing {
  svg: SVGSVGElement;
  /** The control of each visible node: a block, a collapsed region, or the title bar of an expanded one. */
  buttons: Map<TreeNode, SVGElement>;
}

export function renderGraph(root: Box, measureWidth: MeasureWidth, onActivate: (node: TreeNode) => void): Drawing {
  const svg = createElement("svg", { viewBox: `0 0 ${root.width} ${root.height}`, "font-size": FONT_SIZE });
  const buttons = new Map<TreeNode, SVGElement>();
  // The groups are siblings, because a browser limits the depth of a document.
  const queue = [{ box: root, x: 0, y: 0 }];
  const edgeGroups: SVGElement[] = [];
  for (const { box, x, y } of queue) {
    const transform = `translate(${x} ${y})`;
    for (const child of box.children) queue.push({ box: child, x: x + child.x, y: y + child.y });
    if (box.routes.length > 0) edgeGroups.push(createElement("g", { transform }, ...box.routes.map(renderRoute)));
    if (box === root) continue;
    const { node, width, height } = box;
    const isExpanded = box.children.length > 0;
    const button = isExpanded ? renderTitleBar(box) : renderLeaf(box, measureWidth);
    button.addEventListener("click", () => onActivate(node));
    button.addEventListener("keydown", ({ key }) => key === "Enter" && onActivate(node));
    buttons.set(node, button);
    const frame = isExpanded ? [createElement("rect", { class: "frame", width, height, rx: 6 })] : [];
    svg.append(
      createElement("g", "kind" in node ? { transform, "data-kind": node.kind } : { transform }, ...frame, button),
    );
  }
  svg.append(...edgeGroups);
  return { svg, buttons };
}

function renderTitleBar({ node, width, rows }: Box): SVGElement {
  return createElement(
    "g",
    { class: "title-bar", role: "button", tabindex: 0, "aria-label": node.title, "aria-expanded": "true" },
    createElement("title", {}, `Collapse ${node.title}`),
    createElement("rect", { width, height: TITLE_HEIGHT, rx: 6 }),
    createElement("text", { x: PADDING, y: TITLE_HEIGHT / 2 }, ...rows),
  );
}

function renderLeaf({ node, width, height, rows }: Box, measureWidth: MeasureWidth): SVGElement {
  const isBlock = "block" in node;
  const isUnreachable = isBlock && !node.block.reachable;
  const name = isBlock ? rows[0]! : `${rows[0]} (${node.blockCount})`;
  const nameElement = createElement("text", { class: "name", x: width / 2, y: height / 2 }, name);
  const maxFontSize = Math.min(height, (FONT_SIZE * (width - PADDING)) / measureWidth(name));
  nameElement.style.setProperty("--max-font-size", `${maxFontSize}px`);
  const state: Record<string, string> = isBlock ? { class: "block" } : { class: "collapsed", "aria-expanded": "false" };
  const group = createElement(
    "g",
    { ...state, role: "button", tabindex: 0, "aria-label": node.title },
    createElement(
      "title",
      {},
      `${isBlock ? "Go to" : "Expand"} ${node.title}${isUnreachable ? ", which is unreachable" : ""}`,
    ),
    createElement("rect", { width, height, rx: 4 }),
    ...rows.map((row, index) => createElement("text", { class: "row", x: PADDING, y: (index + 1) * ROW_HEIGHT }, row)),
    nameElement,
  );
  group.classList.toggle("unreachable", isUnreachable);
  return group;
}

function renderRoute({ kind, points, hasArrow, caption }: Route): SVGElement {
  const group = createElement("g", { class: `edge ${kind}` }, createElement("path", { d: buildPath(points) }));
  const { x, y } = points.at(-1)!;
  if (hasArrow) group.append(createElement("polygon", { points: `${x},${y} ${x - 4},${y - 8} ${x + 4},${y - 8}` }));
  if (caption) group.append(createElement("text", { x: caption.x, y: caption.y }, caption.text));
  return group;
}

/** Returns path data in which a diagonal segment is a curve that starts and ends vertically. */
function buildPath(points: Point[]): string {
  const commands = points.map(({ x, y }, index) => {
    const previous = points[index - 1];
    if (!previous) return `M${x},${y}`;
    const middleY = (previous.y + y) / 2;
    return `C${previous.x},${middleY} ${x},${middleY} ${x},${y}`;
  });
  return commands.join(" ");
}

/** Strings among the children become text nodes, never markup. */
function createElement<Name extends keyof SVGElementTagNameMap>(
  name: Name,
  attributes: Record<string, string | number>,
  ...children: (Node | string)[]
): SVGElementTagNameMap[Name] {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  element.append(...children);
  return element;
}
