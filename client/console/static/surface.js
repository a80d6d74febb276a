// A canvas that fits its box, is sharp on any screen, and is painted only when it has changed.

const DARK = matchMedia("(prefers-color-scheme: dark)");
const colours = new Map();
DARK.addEventListener("change", () => colours.clear());

/** The value of a variable in styles/base.css. */
export function themed(name) {
  if (!colours.has(name)) {
    colours.set(name, getComputedStyle(document.body).getPropertyValue(`--${name}`).trim());
  }
  return colours.get(name);
}

export class Surface {
  width = 0;
  height = 0;
  #isDue = false;

  /** `paint(pen, width, height)` works in CSS pixels. */
  constructor(canvas, paint) {
    this.canvas = canvas;
    this.paint = paint;
    this.observer = new ResizeObserver(([{ contentRect }]) => {
      ({ width: this.width, height: this.height } = contentRect);
      this.repaint();
    });
    this.observer.observe(canvas);
    DARK.addEventListener("change", this.repaint);
  }

  repaint = () => {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => this.paintNow());
  };

  paintNow() {
    this.#isDue = false;
    if (!this.width || !this.height) return;
    this.paint(clearedPen(this.canvas, this.width, this.height), this.width, this.height);
  }

  close() {
    this.observer.disconnect();
    DARK.removeEventListener("change", this.repaint);
  }
}

/** A picture of what seldom changes, painted again only when one of its `causes` does. */
export class Backdrop {
  #canvas = document.createElement("canvas");
  #causes = [];

  draw(pen, width, height, causes, paint) {
    const now = [width, height, devicePixelRatio, DARK.matches, ...causes];
    if (now.some((cause, index) => cause !== this.#causes[index])) {
      paint(clearedPen(this.#canvas, width, height));
      this.#causes = now;
    }
    pen.save();
    pen.resetTransform();
    pen.drawImage(this.#canvas, 0, 0);
    pen.restore();
  }
}

function clearedPen(canvas, width, height) {
  const [across, down] = [width, height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down)
    [canvas.width, canvas.height] = [across, down];
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.lineCap = pen.lineJoin = "round";
  pen.textBaseline = "middle";
  pen.font = font(12);
  return pen;
}

export const font = (size, weight = 400) => `${weight} ${size}px ${themed("sans")}`;

/** Scale `pen` so that [left, top, right, bottom] fills the canvas, and return the scale. */
export function fit(pen, width, height, [left, top, right, bottom]) {
  const scale = Math.min(width / (right - left), height / (bottom - top));
  pen.translate(width / 2, height / 2);
  pen.scale(scale, scale);
  pen.translate(-(left + right) / 2, -(top + bottom) / 2);
  return scale;
}

export function disc(pen, x, y, radius, colour) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fillStyle = colour;
  pen.fill();
}

export function trace(pen, points) {
  points.forEach(([x, y], index) => (index ? pen.lineTo(x, y) : pen.moveTo(x, y)));
}

/** Stroke several polylines at once. */
export function stroke(pen, lines, colour, width, dashes = []) {
  pen.beginPath();
  for (const points of lines) trace(pen, points);
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.setLineDash(dashes);
  pen.stroke();
  pen.setLineDash([]);
}

export function write(pen, text, x, y, colour, align = "center") {
  pen.fillStyle = colour;
  pen.textAlign = align;
  pen.fillText(text, x, y);
}
