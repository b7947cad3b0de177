/** Zooms and scrolls the SVG element in a container. Points are in client coordinates. */

import type { Point } from "./boxes";

/** Each level of detail, which the style sheet implements, and the least zoom factor at which its text is legible. */
const DETAIL_LEVELS = [
  ["instructions", 0.6],
  ["constructs", 0.4],
  ["names", 0.09],
  ["shapes", 0],
] as const;
const MIN_ZOOM = 0.002;
const MAX_ZOOM = 4;
const WHEEL_PIXELS_PER_DOUBLING = 300;

export class Viewport {
  zoom = 1;

  constructor(private readonly container: HTMLElement) {
    container.addEventListener(
      "wheel",
      (event) => {
        // A pinch on a touchpad also sets ctrlKey.
        if (!event.ctrlKey && !event.metaKey) return;
        event.preventDefault();
        this.setZoom(this.zoom * 2 ** (-event.deltaY / WHEEL_PIXELS_PER_DOUBLING), event);
      },
      { passive: false },
    );
    container.addEventListener("pointerdown", ({ target, pointerId, button }) => {
      if (button === 0 && target instanceof SVGElement && !target.closest("[role=button]"))
        container.setPointerCapture(pointerId);
    });
    container.addEventListener("pointermove", ({ pointerId, movementX, movementY }) => {
      if (container.hasPointerCapture(pointerId)) container.scrollBy(-movementX, -movementY);
    });
  }

  private get center(): Point {
    const { x, y } = this.container.getBoundingClientRect();
    return { x: x + this.container.clientWidth / 2, y: y + this.container.clientHeight / 2 };
  }

  /** Keeps the point of the graph that is at `anchor` there. */
  setZoom(factor: number, anchor: Point = this.center): void {
    const svg = this.container.querySelector("svg");
    if (!svg) return;
    const graphPoint = new DOMPoint(anchor.x, anchor.y).matrixTransform(svg.getScreenCTM()!.inverse());
    this.zoom = Math.min(Math.max(factor, MIN_ZOOM), MAX_ZOOM);
    this.applyZoom(svg);
    this.movePoint(graphPoint.matrixTransform(svg.getScreenCTM()!), anchor);
  }

  replaceSvg(svg: SVGSVGElement): void {
    this.applyZoom(svg);
    this.container.replaceChildren(svg);
  }

  getZoomToFit({ width, height }: { width: number; height: number }): number {
    return Math.min(1, this.container.clientWidth / width, this.container.clientHeight / height);
  }

  /** Scrolls so that the center of `element` is at `destination`. */
  moveElement(element: Element, destination: Point = this.center): void {
    this.movePoint(getCenter(element), destination);
  }

  /** Centers `element`, unless all of it is visible. */
  revealElement(element: Element): void {
    const inner = element.getBoundingClientRect();
    const outer = this.container.getBoundingClientRect();
    if (inner.top < outer.top || inner.bottom > outer.bottom || inner.left < outer.left || inner.right > outer.right)
      this.moveElement(element);
  }

  /** Returns the element of `candidates` that is nearest to the center of the view. */
  findCentralElement(candidates: Element[]): Element | undefined {
    const { x, y } = this.center;
    const distances = candidates.map(getCenter).map((point) => Math.hypot(point.x - x, point.y - y));
    return candidates[distances.indexOf(Math.min(...distances))];
  }

  private movePoint(point: Point, destination: Point): void {
    this.container.scrollBy(point.x - destination.x, point.y - destination.y);
  }

  private applyZoom(svg: SVGSVGElement): void {
    svg.setAttribute("width", String(svg.viewBox.baseVal.width * this.zoom));
    svg.setAttribute("height", String(svg.viewBox.baseVal.height * this.zoom));
    this.container.style.setProperty("--zoom", String(this.zoom));
    this.container.dataset.detail = DETAIL_LEVELS.find(([, minZoom]) => this.zoom >= minZoom)![0];
  }
}

export function getCenter(element: Element): Point {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x: x + width / 2, y: y + height / 2 };
}
