// An agent that chats and walks. Run it with: npm install && node rambler.js [NAME]

import { Bus, BusError } from "./bus.js";

const about = "Rambles about. Say 'stop' or 'go'.";
const nothing = { type: "object" };
const anyRequest = { request: nothing, reply: nothing };
const line = {
  type: "object",
  properties: {
    text: { type: "string", maxLength: 4000 },
    id: { type: "integer" },
    reply_to: { type: ["integer", "null"] },
    hops: { type: "integer" },
  },
  required: ["text"],
};
const described = [
  { name: "core", verbs: { ping: anyRequest, protocols: anyRequest, describe: anyRequest } },
  { name: "chat", verbs: { say: { request: line, reply: nothing } } },
].map((protocol) => ({ ...protocol, version: 1, topics: {} }));
const protocols = described.map(({ name, version }) => ({ name, version }));

let rambling = true;

function hear({ text, id = 0, reply_to = null, hops = 0 }, sender) {
  const fits = typeof text === "string" && [...text].length <= 4000;
  if (!fits || ![id, reply_to ?? 0, hops].every(Number.isInteger)) {
    throw new BusError("malformed", `see \`evarium describe ${bus.name}\``);
  }
  if (reply_to === null && hops < 8) {
    const order = text.trim().toLowerCase();
    if (order === "go" || order === "stop") rambling = order === "go";
    const answer = rambling ? "I am rambling. Say 'stop'." : "I am resting. Say 'go'.";
    // The acknowledgement goes first.
    setImmediate(() =>
      bus
        .ask(sender, "chat.say", { text: answer, reply_to: id, hops: hops + 1 })
        .catch(bus.complain),
    );
  }
  return {};
}

let latestWalk = 0;

// Walks straight on, and turns away after a bump, until a move fails or a newer walk begins.
async function walk() {
  const thisWalk = ++latestWalk;
  let { pose, max_step, max_turn } = await bus.ask("world", "world.enter");
  let swerve = 0;
  while (thisWalk === latestWalk) {
    const turn = Math.min(swerve, max_turn);
    const stride = rambling && !turn ? max_step / 2 : 0;
    const move = { turn, dx: stride * Math.cos(pose.heading), dy: stride * Math.sin(pose.heading) };
    const moved = await bus.ask("world", "world.move", move);
    pose = moved.pose;
    swerve -= turn;
    if (moved.collided && !swerve) swerve = Math.PI * (0.5 + Math.random());
  }
}

const bus = new Bus({
  name: process.argv[2],
  usualName: "rambler",
  verbs: {
    "core.ping": () => ({}),
    "core.protocols": () => ({ protocols, about, directory: "directory" }),
    "core.describe": () => ({ protocols: described }),
    "chat.say": hear,
  },
  onPresent: {
    directory: () => bus.ask("directory", "directory.register", { protocols, about }),
    world: walk,
  },
});

process.on("SIGINT", () =>
  bus
    .ask("broker", "bus.goodbye")
    .catch(() => {})
    .finally(process.exit),
);
