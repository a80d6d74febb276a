// The head of the run that is open: its state, figures, progress, buttons and log.

import { Rows, attempt, byId, element, fill, keepingEnd, setText } from "../dom.js";
import { clock, duration, number } from "../format.js";
import { isUnfinished } from "./evolution.js";

export const stateOf = (run) => (run.state === "finished" && run.solved ? "solved" : run.state);

const furtherGenerations = (run) => Math.max(10, Math.min(100, run.generations));

function outlook(run) {
  if (run.state === "waiting") return "Waiting for its turn behind the runs under way.";
  if (run.state !== "running") return run.error ?? "";
  if (run.generation === null)
    return "Scoring the first generation. A problem’s first run compiles its simulator.";
  if (run.generation === run.generations) return "Choosing and testing the champion.";
  return run.seconds_left === null ? "Training." : `About ${duration(run.seconds_left)} left.`;
}

export class Report {
  #run = null;

  /** `onReuse(run)` is to put its settings in the form. */
  constructor(evolution, onReuse) {
    const act = (id, job) => {
      byId(id).onclick = () => attempt(byId(id), byId("run-complaint"), () => job(this.#run));
    };
    act("run-cancel", ({ id }) => evolution.call("cancel", { run: id }));
    act("run-resume", (run) => {
      const generations =
        run.state === "finished" ? run.generation + furtherGenerations(run) : null;
      return evolution.call("resume", { run: run.id, generations });
    });
    act("run-reuse", onReuse);
    act(
      "run-delete",
      ({ id }) => confirm(`Delete ${id} for good?`) && evolution.call("delete", { run: id }),
    );
    this.figures = new Rows(byId("run-figures"), (name) => {
      const value = element("dd");
      return {
        node: element("div", {}, element("dt", {}, name), value),
        update: (text) => setText(value, text),
      };
    });
    this.log = new Rows(byId("run-log"), (key) => {
      const [time, text] = JSON.parse(key);
      return {
        node: element("li", {}, element("time", {}, clock(time)), element("span", {}, text)),
      };
    });
  }

  show(run, log) {
    if (run.id !== this.#run?.id) fill(byId("run-complaint"));
    this.#run = run;
    setText(byId("run-name"), run.id);
    setText(byId("run-state"), stateOf(run));
    byId("run-state").dataset.state = stateOf(run);
    this.#showButtons(run);
    this.figures.show(
      new Map([
        [`Champion’s ${run.objectives[0].name.replaceAll("_", " ")}`, number(run.fitness)],
        ["Generation", `${number(run.generation)} of ${number(run.generations)}`],
        ["Size", number(run.size)],
        ["Evaluations", number(run.evaluations)],
        ["CPU time", duration(run.cpu_seconds)],
      ]),
    );
    const progress = byId("run-progress");
    progress.hidden = run.state === "finished";
    progress.value = ((run.generation ?? -1) + 1) / (run.generations + 1);
    setText(byId("run-left"), outlook(run));
    const lines = new Map(log.map(({ time, text }) => [JSON.stringify([time, text]), null]));
    keepingEnd(byId("run-log"), () => this.log.show(lines));
  }

  #showButtons(run) {
    const [cancel, resume] = [byId("run-cancel"), byId("run-resume")];
    const hadFocus = [cancel, resume].includes(document.activeElement);
    cancel.hidden = !isUnfinished(run);
    resume.hidden = isUnfinished(run) || stateOf(run) === "solved";
    byId("run-delete").hidden = isUnfinished(run);
    setText(resume, run.state === "finished" ? `Train ${furtherGenerations(run)} more` : "Resume");
    if (hadFocus) (cancel.hidden ? resume : cancel).focus({ preventScroll: true });
  }
}
