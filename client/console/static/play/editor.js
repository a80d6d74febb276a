// A text area that lies, invisible, over a coloured copy of its text with line numbers.

import { coloured } from "../code.js";
import { byId, element, fill } from "../dom.js";

const MOST_LINES_COLOURED = 1500;

export class Editor {
  #mistake = null;

  constructor(onEdit, onRun) {
    this.area = byId("editor-text");
    this.area.oninput = () => {
      this.mark(null);
      onEdit();
    };
    this.area.onkeydown = (event) => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      onRun();
    };
  }

  get text() {
    return this.area.value;
  }

  set text(text) {
    this.area.value = text;
    this.mark(null);
  }

  /** Replace the text so that Ctrl+Z brings the old back, which only `execCommand` can do. */
  replace(text) {
    const focused = document.activeElement;
    this.area.select();
    this.area.focus({ preventScroll: true });
    document.execCommand("insertText", false, text);
    this.area.setSelectionRange(0, 0);
    focused.focus({ preventScroll: true });
    byId("editor").scrollTo(0, 0);
  }

  /** `mistake` is `{line, column, message}`, counted from 1, or null. */
  mark(mistake) {
    this.#mistake = mistake;
    this.area.ariaInvalid = String(Boolean(mistake));
    const lines = this.text.split("\n");
    const wrong = mistake ? Math.max(1, Math.min(mistake.line, lines.length)) - 1 : -1;
    const plain = lines.length > MOST_LINES_COLOURED;
    const shown = (line, at) => {
      if (at === wrong) return element("div.wrong", {}, this.#marked(line));
      return element("div", {}, plain ? line : coloured(line));
    };
    fill(byId("editor-shown"), lines.map(shown));
  }

  /** Put the caret where the mistake is. */
  goToMistake() {
    const { line, column } = this.#mistake;
    const lines = this.text.split("\n");
    const before = [
      ...lines.slice(0, line - 1),
      [...(lines[line - 1] ?? "")].slice(0, column - 1).join(""),
    ];
    const offset = before.join("\n").length;
    this.area.setSelectionRange(offset, offset);
    this.area.focus({ preventScroll: true });
    byId("editor-shown")
      .querySelector("mark")
      .scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  #marked(line) {
    const before = [...line].slice(0, this.#mistake.column - 1).join("");
    const rest = line.slice(before.length);
    const [word] = rest.match(/^[\w-]+|^.?/u);
    return [coloured(before), element("mark", {}, word || " "), coloured(rest.slice(word.length))];
  }
}
