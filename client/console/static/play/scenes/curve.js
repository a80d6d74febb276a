// A formula's curve, drawn from left to right across the data.

import { number } from "../../format.js";
import { axes, extent } from "../../plot.js";
import { disc, stroke, themed } from "../../surface.js";

const SECONDS = 2;

export function curveScene({ x_label, y_label, points }) {
  // With several inputs there is no curve, and the predictions are drawn against the targets.
  const isScatter = x_label === y_label;
  const [low, high] = extent(points.map(([, y]) => y));
  const room = (high - low) / 5;
  const x = { range: extent(points.map(([value]) => value)), label: x_label };
  const y = {
    range: [low - room, high + room],
    label: isScatter ? `predicted ${y_label}` : y_label,
  };
  return {
    rate: (frames) => frames / SECONDS,
    status: (frame) => `At ${x_label} = ${number(frame.x)} the program gives ${number(frame.y)}`,
    paint(pen, width, height, { frames, index }) {
      pen.translate(12, 8);
      const { at } = axes(pen, width - 24, height - 16, x, y);
      const radius = points.length > 100 ? 2 : 4;
      const data = points.map((point) => at(...point));
      const pieces = [[]]; // the curve breaks where the program has no value
      for (const frame of frames.slice(0, index + 1)) {
        if (frame.y === null) pieces.push([]);
        else pieces.at(-1).push(at(frame.x, frame.y));
      }
      if (isScatter) stroke(pen, [data], themed("warning"), 1.5);
      else for (const point of data) disc(pen, ...point, radius, themed("warning"));
      if (isScatter)
        for (const point of pieces.flat()) disc(pen, ...point, radius, themed("accent"));
      else stroke(pen, pieces, themed("accent"), 2.5);
    },
  };
}
