// A connection to Evarium's broker, as docs/wire.md describes it. Copy it for your own agent.

import { createPrivateKey, createPublicKey, randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { decode, encode } from "@msgpack/msgpack";
import { Dealer } from "zeromq";

const DEADLINE_MS = 5000;
const SILENCE_MS = 4000;

export class BusError extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

function fromBase32(text) {
  const bits = [...text].map((letter) =>
    "abcdefghijklmnopqrstuvwxyz234567".indexOf(letter).toString(2).padStart(5, "0"),
  );
  return Buffer.from(
    bits
      .join("")
      .match(/.{8}/g)
      .map((byte) => parseInt(byte, 2)),
  );
}

function publicKeyOf(secret) {
  const pkcs8Prefix = Buffer.from("302e020100300506032b656e04220420", "hex");
  const key = Buffer.concat([pkcs8Prefix, secret]);
  const pair = createPrivateKey({ key, format: "der", type: "pkcs8" });
  return Buffer.from(createPublicKey(pair).export({ format: "jwk" }).x, "base64url");
}

function findBroker() {
  const { EVARIUM_BROKER, EVARIUM_BROKER_FILE, EVARIUM_HOME, XDG_STATE_HOME } = process.env;
  const invite =
    EVARIUM_BROKER || (EVARIUM_BROKER_FILE && readFileSync(EVARIUM_BROKER_FILE, "utf8"));
  if (invite) {
    const [, , address, name, letters] = invite.trim().split("/");
    const keys = fromBase32(letters);
    const curve = {
      curveServerKey: keys.subarray(0, 32),
      curveSecretKey: keys.subarray(32),
      curvePublicKey: publicKeyOf(keys.subarray(32)),
    };
    return { endpoint: `tcp://${address}`, name, curve };
  }
  const state =
    process.platform === "darwin"
      ? `${homedir()}/Library/Application Support`
      : XDG_STATE_HOME || `${homedir()}/.local/state`;
  return { endpoint: `ipc://${EVARIUM_HOME || `${state}/evarium`}/bus/socket` };
}

export class Bus {
  #broker = findBroker();
  #token = randomUUID();
  #waiting = new Map();
  #lastId = 0;
  #joining = false;
  #socket;
  #sending;
  #heardAt;

  /**
   * `verbs` maps "protocol.verb" to a function of the body and the sender that gives the reply.
   * `onPresent` maps an agent's name to a function, called each time that agent is there anew.
   */
  constructor({ name, usualName, verbs, onPresent }) {
    this.name = name ?? this.#broker.name ?? usualName;
    this.verbs = verbs;
    this.onPresent = onPresent;
    this.#connect();
    setInterval(() => this.#keepAlive(), 1000);
  }

  ask(to, verb, body = {}) {
    const id = ++this.#lastId;
    this.#send({ op: "request", id, to, verb, version: 1 }, body);
    let timer;
    return new Promise((resolve, reject) => {
      this.#waiting.set(id, { resolve, reject });
      timer = setTimeout(reject, DEADLINE_MS, new BusError("timeout", `${to} did not answer`));
    }).finally(() => {
      clearTimeout(timer);
      this.#waiting.delete(id);
    });
  }

  complain = (error) => console.error(`${this.name}: ${error.message}`);

  #connect() {
    this.#socket?.close();
    this.#socket = new Dealer({ linger: 200, ...this.#broker.curve });
    this.#socket.connect(this.#broker.endpoint);
    this.#sending = Promise.resolve();
    this.#heardAt = Date.now();
    this.#read(this.#socket);
    this.#join();
  }

  #keepAlive() {
    if (Date.now() - this.#heardAt > SILENCE_MS) this.#connect();
    this.ask("broker", "core.ping").catch(() => {});
  }

  async #join() {
    this.#joining = true;
    try {
      await this.ask("broker", "bus.hello", {
        name: this.name,
        pid: process.pid,
        token: this.#token,
      });
      console.log(`${this.name} has joined.`);
      for (const name of Object.keys(this.onPresent)) {
        await this.ask("broker", "bus.subscribe", {
          publisher: "broker",
          topic: `bus.presence/${name}`,
        });
      }
    } catch (error) {
      this.complain(error);
      if (!["timeout", "not_joined"].includes(error.code)) process.exit(1);
    }
    this.#joining = false;
  }

  #send(header, body) {
    const withoutDefaults = Object.fromEntries(Object.entries(header).filter(([, value]) => value));
    const frames = [encode(withoutDefaults), encode(body)];
    const socket = this.#socket;
    // zeromq.js allows one send at a time.
    this.#sending = this.#sending.then(() => socket.send(frames)).catch(this.complain);
  }

  async #read(socket) {
    for await (const frames of socket) {
      this.#heardAt = Date.now();
      const header = decode(frames[0]);
      if (header.op === "request") this.#answer(header, frames[1]);
      else this.#receive(header, decode(frames[1]));
    }
  }

  #receive({ op, id, topic }, body) {
    if (op === "reply") {
      this.#waiting.get(id)?.resolve(body);
    } else if (op === "error") {
      this.#waiting.get(id)?.reject(new BusError(body.code, body.message));
      if (body.code === "not_joined" && !this.#joining) this.#join();
    } else if (topic.startsWith("bus.presence/")) {
      for (const { name, present } of body)
        if (present) this.onPresent[name]().catch(this.complain);
    }
  }

  async #answer({ id, verb, version = 0, from }, frame) {
    try {
      if (!Object.hasOwn(this.verbs, verb) || version > 1) {
        throw new BusError(
          "unknown_verb",
          `I answer version 1 of ${Object.keys(this.verbs).join(", ")}`,
        );
      }
      this.#send({ op: "reply", id }, await this.verbs[verb](decodeMap(frame), from));
    } catch (error) {
      const code = error instanceof BusError ? error.code : "handler_failed";
      this.#send({ op: "error", id }, { code, message: error.message });
    }
  }
}

// The broker does not read bodies, so a request's may be anything.
function decodeMap(frame) {
  try {
    const body = decode(frame);
    if (Object.getPrototypeOf(body) === Object.prototype) return body;
  } catch {}
  throw new BusError("malformed", "the body must be a msgpack map");
}
