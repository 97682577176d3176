import { colouring, paint, subjectAt, type Camera, type Drawing } from "./paint";
import type { Subject } from "./scene";

const MARGIN = 48;
const MOST_SCALE = 2.5;
const DRAG_FROM = 4;

/** A canvas that pans and zooms, and a strip that maps the whole graph. It works outside React, so a gesture renders nothing. */
export class Viewport {
  private readonly camera: Camera = { x: 0, y: 0, scale: 1 };
  private readonly pointers = new Map<number, { x: number; y: number }>();
  private readonly listening = new AbortController();
  private readonly resizing = new ResizeObserver(() => this.resize());
  private readonly overview = document.createElement("canvas");
  private width: number;
  private height: number;
  private dragged = 0;
  private frame = 0;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly strip: HTMLCanvasElement,
    private drawing: Drawing,
    onPick: (subject: Subject | undefined) => void,
  ) {
    [this.width, this.height] = [canvas.clientWidth, canvas.clientHeight];
    const options = { signal: this.listening.signal, passive: false };
    canvas.addEventListener("wheel", (event) => this.wheel(event), options);
    canvas.addEventListener("pointerdown", (event) => this.press(event), options);
    canvas.addEventListener("pointermove", (event) => this.move(event), options);
    canvas.addEventListener("lostpointercapture", (event) => this.pointers.delete(event.pointerId), options);
    canvas.addEventListener("click", (event) => this.dragged < DRAG_FROM && onPick(this.under(event)), options);
    strip.addEventListener("pointerdown", (event) => this.scrub(event), options);
    strip.addEventListener("pointermove", (event) => event.buttons && this.scrub(event), options);
    this.resizing.observe(canvas);
    void document.fonts.ready.then(() => this.redraw());

    const { width, height } = drawing.layout;
    const scale = Math.max(0.8, this.fittingScale());
    const first = drawing.layout.corners[0];
    const x = width * scale > this.width && first ? first.x + drawing.scene.nodes[0]!.width / 2 : width / 2;
    const whole = this.fittingScale() >= 0.8;
    this.look(x, whole ? height / 2 : this.height / 2 - MARGIN + (first?.y ?? 0), whole ? scale : 1);
  }

  close() {
    this.listening.abort();
    this.resizing.disconnect();
    cancelAnimationFrame(this.frame);
  }

  show(drawing: Drawing) {
    this.drawing = drawing;
    this.paintOverview();
    this.redraw();
  }

  fit() {
    this.look(this.drawing.layout.width / 2, this.drawing.layout.height / 2, this.fittingScale());
  }

  zoom(factor: number, x = this.width / 2, y = this.height / 2) {
    const { camera } = this;
    const scale = Math.max(Math.min(0.3, this.fittingScale()), Math.min(MOST_SCALE, camera.scale * factor));
    const change = scale / camera.scale;
    camera.scale = scale;
    this.pan((x - camera.x) * (1 - change), (y - camera.y) * (1 - change));
  }

  /** Moves the graph, but never wholly out of view. */
  pan(dx: number, dy: number) {
    const { camera, drawing } = this;
    const keep = (at: number, size: number, view: number) =>
      Math.max(MARGIN - size * camera.scale, Math.min(view - MARGIN, at));
    camera.x = keep(camera.x + dx, drawing.layout.width, this.width);
    camera.y = keep(camera.y + dy, drawing.layout.height, this.height);
    this.redraw();
  }

  /** Brings a node into view at a readable size, unless it is so already. */
  reveal(index: number) {
    const [{ x, y }, node] = [this.drawing.layout.corners[index]!, this.drawing.scene.nodes[index]!];
    const { scale } = this.camera;
    const [middleX, middleY] = [x + node.width / 2, y + node.height / 2];
    const within = (at: number, view: number) => at > MARGIN && at < view - MARGIN;
    const seen =
      within(middleX * scale + this.camera.x, this.width) && within(middleY * scale + this.camera.y, this.height);
    if (!seen || scale < 0.5) this.look(middleX, middleY, scale < 0.5 ? 1 : scale);
  }

  private fittingScale() {
    const { width, height } = this.drawing.layout;
    return Math.max(1e-4, Math.min(1, (this.width - MARGIN) / width, (this.height - MARGIN) / height));
  }

  private look(x: number, y: number, scale: number) {
    Object.assign(this.camera, { scale, x: this.width / 2 - x * scale, y: this.height / 2 - y * scale });
    this.redraw();
  }

  private under({ offsetX, offsetY }: MouseEvent) {
    const { x, y, scale } = this.camera;
    return subjectAt(this.drawing, (offsetX - x) / scale, (offsetY - y) / scale, 7 / scale);
  }

  private wheel(event: WheelEvent) {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 24;
    const [dx, dy] = [event.deltaX * unit, event.deltaY * unit];
    // A pinch on a touchpad arrives as a wheel with Ctrl.
    if (event.ctrlKey || event.metaKey)
      this.zoom(Math.exp(-Math.max(-30, Math.min(30, dy)) / 100), event.offsetX, event.offsetY);
    else this.pan(-dx, -dy);
  }

  private press({ pointerId, offsetX, offsetY, button }: PointerEvent) {
    if (button === 2) return;
    this.canvas.setPointerCapture(pointerId);
    this.pointers.set(pointerId, { x: offsetX, y: offsetY });
    this.dragged = 0;
  }

  private move(event: PointerEvent) {
    const before = this.pointers.get(event.pointerId);
    if (!before) {
      this.canvas.style.cursor = this.under(event) === undefined ? "" : "pointer";
      return;
    }
    const now = { x: event.offsetX, y: event.offsetY };
    const other = [...this.pointers.values()].find((pointer) => pointer !== before);
    this.pointers.set(event.pointerId, now);
    this.dragged += Math.hypot(now.x - before.x, now.y - before.y);
    if (!other) return this.pan(now.x - before.x, now.y - before.y);
    const spread = ({ x, y }: typeof now) => Math.max(1, Math.hypot(x - other.x, y - other.y));
    this.zoom(spread(now) / spread(before), other.x, other.y);
  }

  private scrub({ pointerId, offsetX, offsetY }: PointerEvent) {
    this.strip.setPointerCapture(pointerId);
    const { layout } = this.drawing;
    const share = (at: number, size: number) => Math.max(0, Math.min(1, at / size));
    const across = layout.width * this.camera.scale > this.width ? share(offsetX, this.strip.clientWidth) : 0.5;
    this.look(across * layout.width, share(offsetY, this.strip.clientHeight) * layout.height, this.camera.scale);
  }

  private resize() {
    const { canvas, strip } = this;
    this.camera.x += (canvas.clientWidth - this.width) / 2;
    [this.width, this.height] = [canvas.clientWidth, canvas.clientHeight];
    for (const each of [canvas, strip]) {
      each.width = Math.max(1, each.clientWidth * devicePixelRatio);
      each.height = Math.max(1, each.clientHeight * devicePixelRatio);
    }
    this.paintOverview();
    this.paintNow();
  }

  private redraw() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.paintNow();
    });
  }

  private paintNow() {
    const { camera, drawing, strip, width, height } = this;
    const pen = this.canvas.getContext("2d")!;
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    paint(pen, drawing, camera, width, height);

    const map = strip.getContext("2d")!;
    const perPixel = strip.height / (drawing.layout.height * camera.scale);
    const [top, size] = [-camera.y * perPixel, Math.max(4, height * perPixel)];
    map.reset();
    map.drawImage(this.overview, 0, 0);
    map.strokeStyle = map.fillStyle = drawing.palette.text;
    map.globalAlpha = 0.1;
    map.fillRect(0, top, strip.width, size);
    map.globalAlpha = 0.5;
    map.strokeRect(-1, top, strip.width + 2, size);
  }

  private paintOverview() {
    const { overview, strip, drawing } = this;
    [overview.width, overview.height] = [strip.width, strip.height];
    const pen = overview.getContext("2d")!;
    const [across, down] = [(strip.width * 0.8) / drawing.layout.width, strip.height / drawing.layout.height];
    const styleOf = colouring(drawing);
    drawing.scene.nodes.forEach((node, index) => {
      const { x, y } = drawing.layout.corners[index]!;
      const { colour, tint } = styleOf(node);
      pen.fillStyle = colour;
      pen.globalAlpha = drawing.marks.kept?.has(node.subject) === false ? 0.12 : 0.55 + tint;
      pen.fillRect(
        strip.width * 0.1 + x * across,
        y * down,
        Math.max(2, node.width * across),
        Math.max(1, Math.min(6, node.height * down)),
      );
    });
  }
}
