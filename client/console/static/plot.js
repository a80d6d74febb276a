// Axes for charts: round ticks, a faint grid, and a logarithmic scale where a straight one fails.

import { number } from "./format.js";
import { stroke, themed, write } from "./surface.js";

/** The least and the greatest of the finite `values`. */
export function extent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  }
  return low <= high ? [low, high] : [0, 1];
}

function roundTicks(low, high, most, leastStep) {
  const rough = (high - low) / most;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(leastStep, power * [1, 2, 5, 10, 20].find((each) => each * power >= rough));
  const first = Math.ceil(low / step);
  const length = Math.min(most + 1, Math.floor(high / step + 1e-9) - first + 1);
  return Array.from({ length }, (_, index) => (first + index) * step);
}

function scaleOf({ range, log = false, whole = false }, mostTicks) {
  const warp = log ? Math.log10 : (value) => value;
  let [low, high] = range.map(warp);
  const margin =
    high - low > Math.abs(high) * 1e-9 ? 0.04 * (high - low) : Math.abs(high) / 10 || 1;
  [low, high] = whole ? [low, Math.max(high, low + 1)] : [low - margin, high + margin];
  const ticks = roundTicks(low, high, mostTicks, log || whole ? 1 : 0);
  return {
    ticks: log ? ticks.map((power) => 10 ** power) : ticks,
    // What lies far outside is drawn just outside, where it is clipped.
    share: (value) => Math.max(-2, Math.min(3, (warp(value) - low) / (high - low))),
    valueAt: (share) => low + share * (high - low),
  };
}

/**
 * Paint axes for `x` and `y`, each `{range, log, whole, label}`, and clip `pen` to what they hold.
 * Returns `at(x, y)`, which gives a pixel, and `xAt(pixel)`.
 */
export function axes(pen, width, height, x, y) {
  const [top, bottom] = [y.label ? 30 : 8, height - (x.label ? 42 : 22)];
  const up = scaleOf(y, Math.max(4, Math.round((bottom - top) / 38)));
  const widest = Math.max(22, ...up.ticks.map((tick) => pen.measureText(number(tick)).width));
  const [left, right] = [widest + 12, width - 14];
  const across = scaleOf(x, Math.max(2, Math.round((right - left) / 64)));
  const at = (valueX, valueY) => [
    left + across.share(valueX) * (right - left),
    bottom - up.share(valueY) * (bottom - top),
  ];
  const ink = themed("muted");
  for (const tick of up.ticks) {
    const row = Math.round(at(0, tick)[1]) + 0.5;
    stroke(
      pen,
      [
        [
          [left, row],
          [right, row],
        ],
      ],
      themed("line"),
      1,
    );
    write(pen, number(tick), left - 8, row, ink, "right");
  }
  for (const tick of across.ticks) write(pen, number(tick), at(tick, 1)[0], bottom + 13, ink);
  if (x.label) write(pen, `${x.label} →`, right, bottom + 32, ink, "right");
  if (y.label) write(pen, `↑ ${y.label}`, 4, 12, ink, "left");
  pen.beginPath();
  pen.rect(left - 6, top - 4, right - left + 12, bottom - top + 8);
  pen.clip();
  return { at, top, bottom, xAt: (pixel) => across.valueAt((pixel - left) / (right - left)) };
}
