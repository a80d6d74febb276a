// The control for each type in a JSON Schema. Each is `{node, read(), write(value)}`, and `read`
// gives undefined for one that is left empty, and throws an Error that says what is wrong.

import { element, fill } from "../dom.js";
import { fileControl } from "./files.js";

const isNumeric = (schema) => ["integer", "number"].includes(schema?.type);

export function controlFor(schema, id) {
  const items = schema.prefixItems ?? [schema.items];
  if (schema["x-file"]) return fileControl(schema, id);
  if (schema.enum) return choice(schema, id);
  if (schema.type === "boolean") return checkbox(id);
  if (isNumeric(schema)) return numeric(schema, id);
  if (schema.type === "string") return text(schema, id);
  if (schema.items?.enum) return several(schema, id);
  if (schema.type === "array" && items.every(isNumeric)) return list(id, toNumber, "1, 2");
  if (schema.items?.type === "string") return list(id, String, "a, b");
  return json(schema, id);
}

function choice({ enum: values, default: usual }, id) {
  const options = values.map((value) => element("option", {}, String(value)));
  const node = element("select", { id }, !values.includes(usual) && element("option"), options);
  return {
    node,
    read: () => values.find((value) => String(value) === node.value),
    write: (value) => (node.value = String(value ?? "")),
  };
}

function checkbox(id) {
  const node = element("input", { id, type: "checkbox" });
  return { node, read: () => node.checked, write: (value) => (node.checked = Boolean(value)) };
}

function toNumber(word) {
  if (!Number.isFinite(Number(word))) throw new Error(`“${word}” is not a number`);
  return Number(word);
}

function numeric({ type, minimum, maximum }, id) {
  const step = type === "integer" ? 1 : "any";
  const node = element("input", { id, type: "number", min: minimum, max: maximum, step });
  return {
    node,
    read() {
      if (!node.validity.valid) throw new Error(node.validationMessage);
      if (type === "integer" && node.value && !Number.isSafeInteger(node.valueAsNumber)) {
        throw new Error("a browser cannot hold so large a number exactly");
      }
      return node.value ? node.valueAsNumber : undefined;
    },
    write: (value) => (node.value = value ?? ""),
  };
}

function text({ maxLength, default: usual }, id) {
  const node = element(maxLength > 4000 ? "textarea" : "input", { id, spellcheck: "false" });
  return {
    node,
    isWide: true,
    read: () => (node.value || usual ? node.value : undefined),
    write: (value) => (node.value = value ?? ""),
  };
}

/** Tick boxes. The value keeps the order of ticking, since the first may count for most. */
function several({ items }, id) {
  let chosen = [];
  const boxes = items.enum.map((value) => {
    const onchange = ({ target }) => {
      chosen = target.checked ? [...chosen, value] : chosen.filter((each) => each !== value);
    };
    return element("input", { type: "checkbox", onchange });
  });
  const labels = boxes.map((box, at) => element("label.chip", {}, box, String(items.enum[at])));
  return {
    node: fill(
      element("div.chips", { id, role: "group", "aria-labelledby": `${id}-label` }),
      labels,
    ),
    isWide: true,
    read: () => chosen,
    write(values) {
      chosen = values ?? [];
      boxes.forEach((box, at) => (box.checked = chosen.includes(items.enum[at])));
    },
  };
}

function list(id, convert, placeholder) {
  const node = element("input", { id, placeholder, spellcheck: "false" });
  return {
    node,
    isWide: true,
    read() {
      const words = node.value
        .replace(/^\s*\[|\]\s*$/g, "")
        .split(",")
        .map((word) => word.trim());
      return words.some(Boolean) ? words.filter(Boolean).map(convert) : undefined;
    },
    write: (values) => (node.value = values?.join(", ") ?? ""),
  };
}

function json({ properties }, id) {
  const shape = Object.keys(properties ?? {}).map((name) => `"${name}": …`);
  const placeholder = properties ? `{${shape.join(", ")}}` : "JSON";
  const node = element("textarea", { id, placeholder, rows: 2, spellcheck: "false" });
  return {
    node,
    isWide: true,
    read: () => (node.value.trim() ? JSON.parse(node.value) : undefined),
    write: (value) => (node.value = value == null ? "" : JSON.stringify(value)),
  };
}
