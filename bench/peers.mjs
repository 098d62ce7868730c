// Asks Backlog.md and Task Master for ready work, on the same project in their own formats.
import { closeSync, mkdirSync, openSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { ratio, timed } from "./measure.mjs"

const peers = [
  { name: "backlog.md", format: "backlog", bin: "backlog", args: ["task", "list", "--ready", "--plain"] },
  { name: "task-master-ai", format: "taskmaster", bin: "task-master", args: ["list", "--ready", "--json"] }
]

const quiet = { DO_NOT_TRACK: "1", TASKMASTER_SKIP_AUTO_UPDATE: "1", CI: "1" }

const readyIn = ({ format }, stdout) =>
  format === "backlog"
    ? [...stdout.matchAll(/TASK-(\d+) /g)].map(([, id]) => Number(id))
    : JSON.parse(stdout.slice(stdout.indexOf("{"), stdout.lastIndexOf("}") + 1)).tasks.map(({ id }) => Number(id))

/** Gives the milliseconds. The answer goes to a file, since a long one from Backlog.md is cut short in a pipe. */
const ask = (folder, { bin, args }, place) => {
  const answer = openSync(join(folder, "answer"), "w")
  try {
    const options = { ...place, env: { ...place.env, ...quiet }, stdio: ["ignore", answer, "pipe"] }
    return timed([join(folder, "node_modules/.bin", bin), ...args], options).ms
  } finally {
    closeSync(answer)
  }
}

export const measurePeers = async (scratch, sizes, generate, report) => {
  const folder = join(scratch, "peers")
  mkdirSync(folder)
  writeFileSync(join(folder, "package.json"), "{}")
  timed(["npm", "install", "--ignore-scripts", ...peers.map(({ name }) => name)], { cwd: folder, env: process.env })
  for (const peer of peers) {
    const { version } = JSON.parse(readFileSync(join(folder, "node_modules", peer.name, "package.json"), "utf8"))
    for (const size of sizes.filter((size) => size <= 15_000)) {
      const { place, expected } = generate(peer.format, size)
      timed(["git", "init", "-q"], place)
      ask(folder, peer, place)
      const ready = readyIn(peer, readFileSync(join(folder, "answer"), "utf8"))
      const right = String(ready.sort((a, b) => a - b)) === String(expected.ready)
      const times = await ratio(place, size < 15_000 ? 3 : 1, () => ask(folder, peer, place))
      report(
        `Ready work, ${peer.name} ${version}`,
        `peer ${size}`,
        `${times.toFixed(0)}×${right ? "" : " (another answer)"}`
      )
    }
  }
}
