// The ant on its trail. Lengths are in cells.

import { Backdrop, disc, fit, stroke, themed } from "../../surface.js";
import { glide } from "./glide.js";

const QUARTER_TURNS = "ESWN";

function paintAnt(pen, [x, y], heading) {
  const colour = themed("ink");
  pen.translate(x + 0.5, y + 0.5);
  pen.rotate((QUARTER_TURNS.indexOf(heading) * Math.PI) / 2);
  const limbs = [-1, 1].flatMap((side) => [
    ...[-0.45, 0, 0.4].map((reach) => [
      [0, 0],
      [reach, 0.5 * side],
    ]),
    [
      [0.45, 0],
      [0.8, 0.25 * side],
    ],
  ]);
  stroke(pen, limbs, colour, 0.07);
  for (const [along, radius] of [
    [-0.45, 0.3],
    [0, 0.18],
    [0.36, 0.22],
  ])
    disc(pen, along, 0, radius, colour);
}

export function antScene({ rows, columns, food }) {
  const backdrop = new Backdrop();
  const view = [-1, -1, columns + 1, rows + 1];
  return {
    rate: () => 20,
    status: ({ step, eaten }) => `${eaten} of ${food.length} eaten · step ${step}`,
    paint(pen, width, height, { frames, index, frame, next, share }) {
      backdrop.draw(pen, width, height, [], (ground) => {
        const scale = fit(ground, width, height, view);
        const across = Array.from({ length: rows + 1 }, (_, row) => [
          [0, row],
          [columns, row],
        ]);
        const down = Array.from({ length: columns + 1 }, (_, column) => [
          [column, 0],
          [column, rows],
        ]);
        stroke(ground, [...across, ...down], themed("line"), 1 / scale);
      });
      fit(pen, width, height, view);
      const walked = new Set(
        frames.slice(0, index + 1).map(({ row, column }) => row * columns + column),
      );
      pen.fillStyle = themed("mapped");
      for (const cell of walked)
        pen.fillRect((cell % columns) + 0.06, Math.floor(cell / columns) + 0.06, 0.88, 0.88);
      for (const [row, column] of food) {
        const isEaten = walked.has(row * columns + column);
        disc(
          pen,
          column + 0.5,
          row + 0.5,
          isEaten ? 0.13 : 0.3,
          themed(isEaten ? "link" : "warning"),
        );
      }
      paintAnt(
        pen,
        glide([frame.column, frame.row], [next.column, next.row], share, 1),
        frame.heading,
      );
    },
  };
}
