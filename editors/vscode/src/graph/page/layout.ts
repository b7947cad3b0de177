/**
 * Lays out each region on its own, innermost first, as layers of boxes. An edge passes a layer in a vertical lane, which
 * all edges to its target share, and moves sideways only between layers. So no edge crosses a box.
 */

import { createLeafBox, truncateText, type Box, type MeasureWidth, type Point, type Route } from "./boxes";
import type { Link, RegionNode, RegionTree, TreeNode } from "./tree";

export const TITLE_HEIGHT = 24;
const LAYER_GAP = 40;
const SLOT_GAP = 24;
const MARGIN = 16;
/** The title is to the left of the edge that enters a region. */
const MIN_ENTRY_X = 120;
const MAX_CAPTION_LENGTH = 16;

/** A route that has reached the bottom of the previous layer. */
interface OpenRoute {
  link: Link;
  route: Route;
}

/** A box or a lane in a layer. `x` is where its routes arrive, and `left` and `right` are its extents from there. */
interface Slot {
  box?: Box;
  incoming: OpenRoute[];
  x: number;
  left: number;
  right: number;
}

export function computeLayout(tree: RegionTree, collapsedTitles: Set<string>, measureWidth: MeasureWidth): Box {
  const boxes = new Map<TreeNode, Box>();
  const layOut = (region: RegionNode) =>
    layOutRegion(
      region,
      region.children.map((child) => boxes.get(child) ?? createLeafBox(child, measureWidth)),
      tree,
    );
  for (const region of tree.regions.toReversed()) {
    if (!collapsedTitles.has(region.title)) boxes.set(region, layOut(region));
  }
  return layOut(tree.root);
}

function layOutRegion(region: RegionNode, children: Box[], tree: RegionTree): Box {
  const boxesByNode = new Map(children.map((box) => [box.node, box]));
  const findTarget = ({ target }: Link) => boxesByNode.get(region.childrenByTarget.get(target)!);
  const routes: Route[] = [];
  const backEdges: (OpenRoute & { target: Box })[] = [];
  const placed = new Set<Box>();
  let open: OpenRoute[] = [];
  // A back edge passes between the title bar and the header.
  let top = TITLE_HEIGHT + (region.kind === "loop" ? 2 * MARGIN : MARGIN / 2);
  let minX = -MIN_ENTRY_X;
  let maxX = 0;

  const endRoute = ({ link, route }: OpenRoute, box: Box): void => {
    // Only an unreachable or invalid branch targets a later block of a region.
    const isEntry = link.target === box.node.entry;
    const end = isEntry ? { x: box.x + box.entry.x, y: box.y + box.entry.y } : { x: box.x + MARGIN, y: box.y };
    route.points.push({ x: end.x, y: box.y - 6 }, end);
    route.hasArrow = true;
    if (!isEntry)
      route.caption = { ...end, y: end.y - MARGIN, text: truncateText(`to ${tree.blocks[link.target]!.title}`) };
  };

  for (const layer of assignLayers(children, findTarget)) {
    const slots = createSlots(layer, open, findTarget);
    separateSlots(slots);
    const bottom = top + Math.max(...layer.map(({ height }) => height));
    for (const box of layer) placed.add(box);
    open = [];
    for (const { box, incoming, x, left, right } of slots) {
      minX = Math.min(minX, x - left);
      maxX = Math.max(maxX, x + right);
      for (const { route } of incoming) centerCaption(route, { x, y: top });
      if (!box) {
        for (const { route } of incoming) route.points.push({ x, y: top });
        const lane = selectContinuingRoute(incoming);
        lane.route.points.push({ x, y: bottom });
        open.push(lane);
        continue;
      }
      Object.assign(box, { x: x - left, y: top });
      for (const item of incoming) endRoute(item, box);
      for (const [index, link] of box.node.links.entries()) {
        const item = { link, route: startRoute(box, index, bottom) };
        const target = findTarget(link);
        routes.push(item.route);
        if (target && placed.has(target)) backEdges.push({ ...item, target });
        else open.push(item);
      }
    }
    top = bottom + LAYER_GAP;
  }

  const exits = region.links.map(({ target }) => createLane(open.filter(({ link }) => link.target === target)));
  const sortedExits = exits.toSorted((left, right) => left.x - right.x);
  // The exit to the merge block is below the entry, so that consecutive regions form a column.
  const mainExit =
    exits.length === 1 ? exits[0] : exits[region.links.findIndex(({ target }) => target === region.merge)];
  if (mainExit) mainExit.x = 0;
  separateSlots(sortedExits);
  for (const { incoming, x } of exits) {
    minX = Math.min(minX, x);
    maxX = Math.max(maxX, x);
    for (const { route } of incoming) {
      centerCaption(route, { x, y: top });
      route.points.push({ x, y: top });
    }
  }

  for (const item of backEdges) {
    const { x, y } = item.route.points.at(-1)!;
    const [belowY, aboveY] = [y + MARGIN, item.target.y - MARGIN];
    maxX += MARGIN;
    centerCaption(item.route, { x, y: y + 2 * MARGIN });
    const endX = item.target.x + item.target.entry.x + MARGIN;
    item.route.points.push({ x, y: belowY }, { x: maxX, y: belowY }, { x: maxX, y: aboveY }, { x: endX, y: aboveY });
    endRoute(item, item.target);
  }

  const offset = MARGIN - minX;
  for (const point of [
    ...children,
    ...routes.flatMap(({ points, caption }) => (caption ? [...points, caption] : points)),
  ]) {
    point.x += offset;
  }
  const first = children.find(({ node }) => node.entry === region.entry)!;
  return {
    node: region,
    x: 0,
    y: 0,
    width: maxX + offset + MARGIN,
    height: top,
    entry: { x: first.x + first.entry.x, y: first.y + first.entry.y },
    exitXs: exits.map(({ x }) => x + offset),
    rows: [`▾ ${truncateText(region.caption, MAX_CAPTION_LENGTH)}`],
    children,
    routes,
  };
}

/** Puts each box one layer below its lowest predecessor. `boxes` are in reverse postorder. */
function assignLayers(boxes: Box[], findTarget: (link: Link) => Box | undefined): Box[][] {
  const depths = new Map<Box | undefined, number>();
  const layers: Box[][] = [];
  for (const box of boxes) {
    const depth = depths.get(box) ?? 0;
    (layers[depth] ??= []).push(box);
    for (const target of box.node.links.map(findTarget))
      depths.set(target, Math.max(depths.get(target) ?? 0, depth + 1));
  }
  return layers;
}

/** Returns a slot for each box of `layer` and a lane for each other target of `open`, from left to right. */
function createSlots(layer: Box[], open: OpenRoute[], findTarget: (link: Link) => Box | undefined): Slot[] {
  const routesByBox = new Map<Box | undefined, OpenRoute[]>(layer.map((box) => [box, []]));
  const routesByTarget = new Map<number, OpenRoute[]>();
  for (const item of open) {
    const group = routesByBox.get(findTarget(item.link)) ?? routesByTarget.get(item.link.target);
    if (group) group.push(item);
    else routesByTarget.set(item.link.target, [item]);
  }
  const slots = layer.map((box) => ({
    ...createLane(routesByBox.get(box)!),
    box,
    left: box.entry.x,
    right: box.width - box.entry.x,
  }));
  return [...slots, ...[...routesByTarget.values()].map(createLane)].sort((left, right) => left.x - right.x);
}

function createLane(incoming: OpenRoute[]): Slot {
  const sum = incoming.reduce((total, { route }) => total + route.points.at(-1)!.x, 0);
  return { incoming, x: sum / (incoming.length || 1), left: 0, right: 0 };
}

/** Removes overlaps with the least squared movement, keeping the order (isotonic regression by pooling). */
function separateSlots(slots: Slot[]): void {
  const offsets: number[] = [];
  const pools: { sum: number; count: number }[] = [];
  let end = 0;
  for (const { x, left, right } of slots) {
    offsets.push(end + left);
    const pool = { sum: x - end - left, count: 1 };
    end += left + right + SLOT_GAP;
    for (let last; (last = pools.at(-1)) && last.sum / last.count > pool.sum / pool.count; pools.pop()) {
      pool.sum += last.sum;
      pool.count += last.count;
    }
    pools.push(pool);
  }
  const shifts = pools.flatMap(({ sum, count }) => Array<number>(count).fill(sum / count));
  slots.forEach((slot, index) => (slot.x = shifts[index]! + offsets[index]!));
}

/** Returns the route that continues for all of `incoming`. A dashed route must not replace a branch. */
function selectContinuingRoute(incoming: OpenRoute[]): OpenRoute {
  return incoming.find(({ link }) => link.kind === "branch") ?? incoming[0]!;
}

/** Returns the route of the link `index` of `box`, as far as the `bottom` of its layer. */
function startRoute(box: Box, index: number, bottom: number): Route {
  const { kind, caption } = box.node.links[index]!;
  const x = box.x + box.exitXs[index]!;
  const points = [
    { x, y: box.y + box.height },
    { x, y: bottom },
  ];
  return {
    kind,
    points,
    hasArrow: false,
    caption: caption ? { x, y: bottom, text: truncateText(caption) } : undefined,
  };
}

/** Centers the caption of `route` on the segment to `next`, if that is its first one between layers. */
function centerCaption({ points, caption }: Route, next: Point): void {
  if (caption && points.length === 2)
    Object.assign(caption, { x: (caption.x + next.x) / 2, y: (caption.y + next.y) / 2 });
}
