/** Converts a control-flow graph to a tree of regions, in which each edge connects two children of one region. */

import type { Block, Construct, ControlFlowGraph, Edge } from "../../protocol";

/** An edge to the block with the index `target`. */
export interface Link {
  target: number;
  kind: Edge["kind"];
  caption: string;
}

interface NodeBase {
  parent: RegionNode | undefined;
  /** The index of its first block. */
  entry: number;
  /** Stable across edits that keep the label. */
  title: string;
  blockCount: number;
  /** The edges that leave it. A region has one for each target. */
  links: Link[];
}

export interface BlockNode extends NodeBase {
  block: Block;
}

export interface RegionNode extends NodeBase {
  kind: Construct["kind"] | "function";
  merge: number | undefined;
  /** The text of its title bar. */
  caption: string;
  /** In reverse postorder, so that only a back edge leads to an earlier child. */
  children: TreeNode[];
  /** For each block in it that an edge of a child targets, the child that contains the block. */
  childrenByTarget: Map<number, TreeNode>;
}

export type TreeNode = BlockNode | RegionNode;

export interface RegionTree {
  root: RegionNode;
  /** Without the root. A parent precedes its children. */
  regions: RegionNode[];
  blocks: BlockNode[];
}

export function buildRegionTree(graph: ControlFlowGraph): RegionTree {
  // A fallthrough has no label.
  const caseLabels = new Map(
    graph.edges.filter(({ kind, label }) => kind === "branch" && label).map(({ to, label }) => [to, label]),
  );
  const createRegion = (kind: RegionNode["kind"], entry: number, merge?: number, parent?: RegionNode): RegionNode => {
    const title = `${kind} ${graph.blocks[entry]!.id}`;
    const caption = kind === "case" ? `case ${caseLabels.get(graph.blocks[entry]!.id) ?? ""}` : kind;
    return {
      kind,
      entry,
      merge,
      parent,
      title,
      caption,
      blockCount: 0,
      links: [],
      children: [],
      childrenByTarget: new Map(),
    };
  };
  const root = createRegion("function", 0);
  const blocks = graph.blocks.map((block, entry): BlockNode => ({
    block,
    entry,
    parent: root,
    title: block.id,
    blockCount: 1,
    links: [],
  }));
  const regions: RegionNode[] = [];
  for (const { kind, entry, merge, parent, blocks: members } of graph.constructs) {
    const region = createRegion(kind, entry, merge, parent === null ? root : regions[parent]);
    regions.push(region);
    for (const index of members) blocks[index]!.parent = region;
  }
  addBlockLinks(graph, blocks);
  const order = computeReversePostorder(blocks);
  for (const node of [...blocks, ...regions.toReversed()]) {
    node.parent!.children.push(node);
    node.parent!.blockCount += node.blockCount;
  }
  for (const { children } of [root, ...regions])
    children.sort((left, right) => order[left.entry]! - order[right.entry]!);
  for (const block of blocks) for (const link of block.links) propagateLink(block, link, blocks[link.target]!);
  return { root, regions, blocks };
}

/** Returns `node` and the regions that contain it, innermost first. */
export function listAncestors(node: TreeNode): TreeNode[] {
  const ancestors = [node];
  for (let region = node.parent; region; region = region.parent) ancestors.push(region);
  return ancestors;
}

function addBlockLinks({ edges, constructs }: ControlFlowGraph, blocks: BlockNode[]): void {
  const blocksById = new Map(blocks.map((node) => [node.block.id, node]));
  const branchTargets = new Set(edges.filter(({ kind }) => kind === "branch").map(({ to }) => to));
  for (const { from, to, kind, label } of edges) {
    const target = blocksById.get(to);
    // A region replaces the merge and continue edges, unless nothing else connects their target.
    if (target && (kind === "branch" || constructs.length === 0 || !branchTargets.has(to))) {
      blocksById.get(from)?.links.push({ target: target.entry, kind, caption: label ?? "" });
    }
  }
}

/** Adds `link` to each region that it leaves, and records its target in the first region that it does not leave. */
function propagateLink(source: BlockNode, link: Link, target: BlockNode): void {
  const children = new Map(listAncestors(target).map((node) => [node.parent, node]));
  let region = source.parent!;
  for (; !children.has(region); region = region.parent!) {
    if (region.links.some((other) => other.target === link.target)) return;
    region.links.push({ ...link, caption: "" });
  }
  region.childrenByTarget.set(link.target, children.get(region)!);
}

/** Returns the position of each block. The search is iterative, because a path can have thousands of blocks. */
function computeReversePostorder(blocks: BlockNode[]): number[] {
  const order: number[] = [];
  const visited = new Set<number>();
  const stack = blocks.map(({ entry }) => ({ index: entry, isFinished: false })).reverse();
  let position = blocks.length;
  for (let frame; (frame = stack.pop());) {
    const { index, isFinished } = frame;
    if (isFinished) order[index] = --position;
    else if (!visited.has(index)) {
      visited.add(index);
      stack.push({ index, isFinished: true });
      for (const { target } of blocks[index]!.links) stack.push({ index: target, isFinished: false });
    }
  }
  return order;
}
