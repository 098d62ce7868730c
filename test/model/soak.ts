// Plays one project after another, on YAML and on a checklist in turn. Each has dice of its own, so that it can be played again alone.
import { rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { format } from "node:util"
import { playChecklist } from "./checklist-play.ts"
import { diceOf } from "./operations.ts"
import { play } from "./play.ts"
import { workerOf } from "./processes.ts"

const operationsPerProject = 400

/** Gives the counts, or throws the first violation and leaves its project and its trail of calls in `folder`. */
export const soak = async ({
  seed,
  operations,
  kills,
  only,
  racers = 3,
  detach,
  folder,
  worker,
  onProject,
  ...more
}) => {
  const counts = {}
  const count = (name, more = 1) => (counts[name] = (counts[name] ?? 0) + more)
  const [victim, ...workers] = Array.from({ length: 1 + racers }, () => workerOf(worker))
  const { projects = Math.ceil(operations / operationsPerProject) } = more
  try {
    for (let number = only ?? 1; number <= (only ?? projects); number++) {
      const share = (total) => Math.ceil((total * number) / projects) - Math.ceil((total * (number - 1)) / projects)
      const place = join(folder, `${number}`)
      const trail = []
      const log = (...words) => trail.push(format(...words))
      const size = { operations: share(operations), kills: share(kills) }
      await (number % 2 === 1 ? play : playChecklist)({
        ...size,
        folder: place,
        dice: diceOf(`${seed}/${number}`),
        detach,
        workers,
        victim,
        count,
        log
      }).catch((cause) => {
        writeFileSync(join(place, "trail.txt"), `${trail.join("\n")}\n`)
        const replay = `npm run soak -- --seed ${seed} --operations ${operations} --kills ${kills} --only ${number}`
        throw new Error(
          [...trail.slice(-12), "", cause.message, "", `Kept in ${place}`, `Replay: ${replay}`].join("\n"),
          { cause }
        )
      })
      rmSync(place, { recursive: true })
      onProject?.(number, projects, counts)
    }
    return counts
  } finally {
    await Promise.all([victim, ...workers].map(({ stop }) => stop()))
  }
}
