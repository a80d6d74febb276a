// Scenes for what has no picture: a policy's signals over time, and steps as a list.

import { number, shortened } from "../../format.js";
import { extent } from "../../plot.js";
import { disc, font, stroke, themed, write } from "../../surface.js";

const WINDOW = 200; // steps
const MOST_SIGNALS = 12;
const LINE_PIXELS = 26;

export function signalsScene({ environment, names }) {
  const signalsOf = ({ observation, action }) => [...observation.slice(0, MOST_SIGNALS), ...action];
  return {
    rate: () => 30,
    status: ({ step, reward }) => `${environment} · step ${step} · reward ${number(reward)}`,
    paint(pen, width, height, { frames, index, frame }) {
      const recent = frames.slice(Math.max(0, index - WINDOW), index + 1).map(signalsOf);
      const labels = [...names.slice(0, MOST_SIGNALS), ...frame.action.map(() => "action")];
      const lane = height / labels.length;
      labels.forEach((label, signal) => {
        const values = recent.map((each) => each[signal]);
        const [low, high] = extent(values);
        const top = signal * lane;
        const points = values.map((value, step) => [
          16 + (step / Math.min(WINDOW, frames.length)) * (width - 32),
          top + lane * (0.88 - (0.6 * (value - low)) / (high - low || 1)),
        ]);
        const colour = themed(label === "action" ? "warning" : "accent");
        if (signal)
          stroke(
            pen,
            [
              [
                [0, top],
                [width, top],
              ],
            ],
            themed("line"),
            1,
          );
        stroke(pen, [points], colour, 1.8);
        disc(pen, ...points.at(-1), 3, colour);
        write(pen, `${label} ${number(values.at(-1))}`, 16, top + 14, themed("muted"), "left");
      });
    },
  };
}

/** A plan, or any kind that this page does not know. */
export function listScene({ kind, goals }) {
  const isPlan = kind === "plan";
  const spell = (frame) => (isPlan ? `${frame.step}. ${frame.action}` : JSON.stringify(frame));
  return {
    rate: () => 2,
    status: (frame) =>
      isPlan ? `${frame.met} of ${goals} goals met · step ${frame.step}` : String(kind),
    paint(pen, width, height, { frames, index, frame }) {
      const room = Math.floor(height / LINE_PIXELS) - 2;
      frames.slice(Math.max(0, index - room), index + 1).forEach((each, row) => {
        pen.font = font(15, each === frame ? 700 : 400);
        const colour = themed(each === frame ? "accent" : "muted");
        write(pen, shortened(spell(each), 200), 20, LINE_PIXELS * (row + 1), colour, "left");
      });
    },
  };
}
