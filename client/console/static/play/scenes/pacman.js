// Ms. Pac-Man. Lengths are in the maze's steps.

import { number } from "../../format.js";
import { Backdrop, disc, fit, stroke } from "../../surface.js";
import { glide } from "./glide.js";

const [NIGHT, WALL, EDGE, PILL, YELLOW, EDIBLE] = [
  "#070a18",
  "#18214d",
  "#5674ff",
  "#f3d9b1",
  "#ffe135",
  "#3b5bff",
];
const GHOSTS = ["#ff4b4b", "#ff9ad5", "#3fe0e8", "#ffa94d"];
const HEADINGS = { U: [0, -1], R: [1, 0], D: [0, 1], L: [-1, 0], N: [0, 0] };
const MARGIN = 6;
const FLASH_BELOW = 30; // ticks of edible time

const framed = ({ bounds }, margin) =>
  bounds.map((value, at) => value + (at < 2 ? -margin : margin));

function paintMaze(pen, maze) {
  const [left, top, right, bottom] = framed(maze, MARGIN);
  const [x, y] = maze.lair;
  const lines = maze.corridors.map((ends) => [ends.slice(0, 2), ends.slice(2)]);
  for (const [farX, farY, nearX, nearY] of maze.tunnels) {
    const [across, down] = [MARGIN * (farX > nearX), MARGIN * (farY > nearY)];
    lines.push(
      [
        [farX, farY],
        [farX + across, farY + down],
      ],
      [
        [nearX - across, nearY - down],
        [nearX, nearY],
      ],
    );
  }
  lines.push([
    [x - 8, y - 2],
    [x + 8, y - 2],
    [x + 8, y + 2],
    [x - 8, y + 2],
    [x - 8, y - 2],
  ]);
  pen.beginPath();
  pen.roundRect(left, top, right - left, bottom - top, 4);
  pen.fillStyle = WALL;
  pen.fill();
  pen.clip();
  stroke(pen, lines, EDGE, 6.7);
  stroke(pen, lines, NIGHT, 5.8);
}

function paintPills(pen, points, digits, radius) {
  pen.beginPath();
  points.forEach(([x, y], at) => {
    if (digits[at] !== "1") return;
    pen.moveTo(x, y);
    pen.arc(x, y, radius, 0, 2 * Math.PI);
  });
  pen.fillStyle = PILL;
  pen.fill();
}

function paintHer(pen, [x, y], move, time) {
  const [across, down] = HEADINGS[move];
  const [facing, gape] = [Math.atan2(down, across), 0.12 + 0.7 * Math.abs(Math.sin(time / 2.2))];
  pen.beginPath();
  pen.moveTo(x - 0.6 * across, y - 0.6 * down);
  pen.arc(x, y, 2.5, facing + gape, facing - gape);
  pen.fillStyle = YELLOW;
  pen.fill();
}

function paintGhost(pen, [x, y], { move, edible }, colour) {
  const isFlashing = edible < FLASH_BELOW && Math.floor(edible / 5) % 2;
  pen.beginPath();
  pen.arc(x, y - 0.2, 2.3, Math.PI, 0);
  for (let at = 0; at <= 6; at++) pen.lineTo(x + 2.3 - (at * 4.6) / 6, y + (at % 2 ? 1.6 : 2.4));
  pen.fillStyle = edible ? (isFlashing ? "#cfd8ff" : EDIBLE) : colour;
  pen.fill();
  const [across, down] = HEADINGS[move];
  for (const side of [-0.9, 0.9]) {
    disc(pen, x + side, y - 0.4, edible ? 0.4 : 0.72, "#fff");
    if (!edible) disc(pen, x + side + 0.3 * across, y - 0.4 + 0.3 * down, 0.38, WALL);
  }
}

export function pacmanScene({ mazes, ticks_per_second: rate = 25 }) {
  const backdrop = new Backdrop();
  return {
    rate: () => rate,
    status: ({ score, level, lives, over }) =>
      `Score ${number(score)} · level ${level} · ${over ? "game over" : `lives ${lives}`}`,
    paint(pen, width, height, { frame, next, share }) {
      const maze = mazes[frame.maze];
      const view = framed(maze, MARGIN + 3);
      backdrop.draw(pen, width, height, [maze, frame.pills], (ground) => {
        fit(ground, width, height, view);
        paintMaze(ground, maze);
        paintPills(ground, maze.pills, frame.pills, 0.5);
      });
      fit(pen, width, height, view);
      const time = frame.tick + share;
      const place = (now, then) => glide([now.x, now.y], [then.x, then.y], share, 3);
      paintPills(pen, maze.power_pills, frame.power_pills, 1.35 + 0.2 * Math.sin(time / 3));
      paintHer(pen, place(frame.pacman, next.pacman), frame.pacman.move, time);
      frame.ghosts.forEach((ghost, at) => {
        const [x, y] = place(ghost, next.ghosts[at]);
        paintGhost(pen, [ghost.lair ? x + 5 * (at - 1.5) : x, y], ghost, GHOSTS[at]);
      });
    },
  };
}
