// One agent's protocols, and a form to call each verb, all made from what `describe` returns.

import { attempt, byId, element, fill, setText } from "../dom.js";
import { Form } from "../forms/form.js";
import { number, shortened } from "../format.js";
import { recall, remember } from "../memory.js";

const LONGEST_REPLY = 100_000;
const CALL_SECONDS = 150;

/** Indented JSON in which a list of numbers keeps to one line. */
function layOut(reply) {
  const text = shortened(JSON.stringify(reply, null, 2), LONGEST_REPLY);
  return text.replace(/\[\n[\s\d,.e+-]+\]/g, (list) =>
    list.replace(/\s+/g, "").replaceAll(",", ", "),
  );
}

export class Inspector {
  #member = null;
  #verb = null; // {path, form}

  constructor(bus) {
    this.bus = bus;
    byId("verb-form").noValidate = true;
    byId("verb-form").onsubmit = (event) => {
      event.preventDefault();
      attempt(byId("verb-call"), byId("verb-complaint"), () => this.#call());
    };
  }

  async show(member) {
    if (member === this.#member) return;
    this.#member = member;
    byId("agent").hidden = !member;
    byId("agent-empty").hidden = Boolean(member);
    if (!member) return;
    setText(byId("agent-name"), member.name);
    setText(byId("agent-facts"), `process ${member.pid} · ${member.owner}`);
    fill(byId("agent-protocols"));
    this.#clear();
    byId("verb-form").hidden = true;
    try {
      const { protocols } = await this.bus.call(member.name, "core.describe");
      if (member !== this.#member) return;
      protocols.sort((a, b) => (a.name === "core") - (b.name === "core"));
      fill(
        byId("agent-protocols"),
        protocols.map((protocol) => this.#section(protocol)),
      );
      const last = recall(`verb.${member.name}`);
      this.#buttons()
        .find((button) => button.value === last)
        ?.click();
    } catch (error) {
      if (member !== this.#member) return;
      setText(byId("verb-complaint"), `${member.name} did not describe itself: ${error.message}`);
    }
  }

  #buttons() {
    return [...byId("agent-protocols").querySelectorAll("button")];
  }

  #section({ name, version, about, verbs = {}, topics = {} }) {
    const buttons = Object.entries(verbs).map(([verb, schema]) => {
      const value = `${name}.${verb}`;
      return element("button.chip", { value, onclick: () => this.#choose(value, schema) }, verb);
    });
    const published = Object.keys(topics).join(", ");
    return element(
      "section.protocol",
      { "aria-label": name },
      element("h3", {}, `${name} `, element("span.muted", {}, `${version}`)),
      element("p.muted", {}, `${about ?? ""}`, published && ` It publishes ${published}.`),
      element("div.chips", {}, buttons),
    );
  }

  #choose(path, { request, about }) {
    const key = `request.${this.#member.name}.${path}`;
    const form = new Form(request, () => remember(key, form.draft()));
    form.set(recall(key, {}));
    this.#verb = { path, form };
    remember(`verb.${this.#member.name}`, path);
    for (const button of this.#buttons()) button.ariaPressed = String(button.value === path);
    setText(byId("verb-name"), path);
    setText(byId("verb-about"), `${about ?? ""}`);
    fill(byId("verb-fields"), form.rows());
    byId("verb-form").hidden = false;
    this.#clear();
  }

  #clear() {
    byId("verb-reply").hidden = true;
    fill(byId("verb-time"));
    fill(byId("verb-complaint"));
  }

  async #call() {
    const verb = this.#verb;
    this.#clear();
    const order = { to: this.#member.name, verb: verb.path, body: verb.form.values() };
    const { reply, ms } = await this.bus.ask({ op: "call", ...order, timeout: CALL_SECONDS });
    if (verb !== this.#verb) return;
    setText(byId("verb-time"), `Answered in ${number(Number(ms.toFixed(1)))} ms`);
    setText(byId("verb-reply"), layOut(reply));
    byId("verb-reply").hidden = false;
    byId("verb-reply").scrollIntoView({ block: "nearest" });
  }
}
