// Games that other agents are hosting just now, as buttons that put them on the stage.

import { ignoreBusError } from "../bus.js";
import { Rows, byId, element, setText } from "../dom.js";
import { shortened } from "../format.js";

const LOOKING_MILLISECONDS = 2000;
const MOST_LISTED = 6;

/** Each host lists its shows as `{label, topic, heading()}`. */
const HOSTS = {
  async arcade(bus) {
    const { games } = await bus.call("arcade", "pacman.games");
    return games
      .filter(({ state }) => state === "playing")
      .map(({ id, player, ghosts }) => ({
        label: `${player} against ${ghosts}`,
        topic: `pacman.frame/${id}`,
        heading: async () => ({ kind: "pacman", ...(await bus.call("arcade", "pacman.mazes")) }),
      }));
  },
  async stadium(bus) {
    const { matches } = await bus.call("stadium", "soccer.matches");
    return matches
      .filter(({ state }) => state === "playing")
      .map(({ id, teams }) => ({
        label: teams.join(" against "),
        topic: `soccer.frame/${id}`,
        heading: async () => ({ kind: "soccer", teams }),
      }));
  },
};

export class Live {
  #watched = null; // {host, show, signal}

  /** `takeStage()` returns a signal, which is aborted when something else takes the stage. */
  constructor(bus, stage, takeStage) {
    Object.assign(this, { bus, stage, takeStage });
    this.rows = new Rows(byId("live"), () => {
      const node = element("button.chip.news");
      const update = ({ host, show }) => {
        setText(node, `Live: ${shortened(show.label, 50)}`);
        node.onclick = () => this.#watch(host, show).catch(ignoreBusError);
      };
      return { node, update };
    });
  }

  async start(signal) {
    this.tabSignal = signal;
    this.#follow();
    while (!signal.aborted) {
      const listed = await Promise.all(
        Object.entries(HOSTS).map(async ([host, list]) => {
          const shows = (await list(this.bus).catch(ignoreBusError)) ?? [];
          return shows.slice(-MOST_LISTED).map((show) => [show.topic, { host, show }]);
        }),
      );
      this.rows.show(new Map(listed.flat()));
      await new Promise((resolve) => setTimeout(resolve, LOOKING_MILLISECONDS));
    }
  }

  async #watch(host, show) {
    const heading = await show.heading();
    this.#watched = { host, show, signal: this.takeStage() };
    this.stage.open(heading, { isLive: true });
    this.#follow();
  }

  #follow() {
    if (!this.#watched) return;
    const { host, show, signal } = this.#watched;
    const either = AbortSignal.any([signal, this.tabSignal]);
    if (either.aborted) return;
    this.bus.watch(host, show.topic, either, (frame) => this.stage.advance(frame));
    this.bus.presence(host, either, (isPresent) => {
      if (!isPresent) this.stage.halt(`The ${host} has gone`);
    });
  }
}
