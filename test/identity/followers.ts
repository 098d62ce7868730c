// The two things that the seeded edits are played against: AWR's commands, and its rules with a journal in memory.
import * as Effect from "effect/Effect"
import { rmSync } from "node:fs"
import { join } from "node:path"
import { fakeSupervisor } from "../../src/layers/Test.ts"
import { Journal } from "../../src/services/Journal.ts"
import { followTasks, joined, type Task, withoutCandidate } from "../../src/services/domain/identity/following.ts"
import {
  type Listed,
  type Placement,
  repeatedTitles,
  taskNamesOf
} from "../../src/services/domain/identity/placements.ts"
import { workIn } from "../sources/markdown-patching.ts"
import { folderWith } from "../support/project.ts"
import type { Follower } from "./play.ts"

/** An item that may be one of several tasks is asked about the first of them. */
const questionsIn = (placements: ReadonlyArray<Placement>, lineOf, historyOf) =>
  placements.flatMap(({ task, candidates }) =>
    candidates.map((key) => ({ line: lineOf(key), history: historyOf(task) }))
  )

export const rulesAlone = (): Follower => {
  const histories = new Map<string, Pick<Task, "stake" | "sightings"> & { name: number }>()
  const placements = new Map<string, Placement>()
  let now: ReadonlyArray<Listed & { line: number }> = []
  let repeated: ReadonlyArray<string> = []
  let before: ReadonlyArray<Listed> | undefined
  const all = () => [...placements.values()]
  const keep = (changed: ReadonlyArray<Placement>) => changed.forEach((it) => placements.set(it.task, it))
  const itemAt = (line: number) => now.find((it) => it.line === line)
  const lineOf = (key: string) => now.find((it) => it.key === key)?.line

  return {
    read: async (text) => {
      now = workIn(text).map(({ external_key: key, title, section, status, place }) => ({
        ...{ key, title, section, path: "TODO.md", line: place.start_line },
        ...{ closed: status === "completed", archived: false, trusted: false }
      }))
      const tasks = [...new Set([...placements.keys(), ...histories.keys()])].map((task): Task => {
        const [placement, { stake = "idle", sightings = [] } = {}] = [placements.get(task), histories.get(task)]
        return {
          task,
          stake,
          placement,
          sightings: [placement?.last_seen ?? [], sightings].flat(),
          isForeign: false,
          isBlank: !histories.has(task)
        }
      })
      keep(followTasks("main", tasks, { before, now }, repeated))
      before = now
      repeated = repeatedTitles(now)
    },
    look: async () => {
      const { shown } = taskNamesOf(all())
      return {
        lines: new Map([...histories].map(([task, { name }]) => [name, lineOf(shown(task))])),
        questions: questionsIn(all(), lineOf, (task) => histories.get(task).name)
      }
    },
    begin: async (line, name, standing) => {
      const item = itemAt(line)
      const stake = standing === "done" ? "ended" : "active"
      histories.set(taskNamesOf(all()).filed(item.key), { name, stake, sightings: [item] })
    },
    answer: async (line, as) => {
      const item = itemAt(line)
      const doubt = all().find(({ candidates }) => candidates.includes(item.key))
      keep(as === "same" ? joined(all(), doubt, item) : [withoutCandidate(doubt, item.key)])
    },
    loseIndex: () => (before = undefined)
  }
}

/** Each history is the work of an agent of its own. */
export const realCommands = (): Follower => {
  const project = folderWith().with({ edges: { supervisor: fakeSupervisor() } })
  const names = new Map<string, number>()
  let items
  const itemAt = (line: number) => items.find(({ source_ref }) => source_ref.start_line === line)
  const lineOf = (key: string) => items.find(({ external_key }) => external_key === key)?.source_ref.start_line
  const listWork = async () => void ({ items } = await project.json("work", "list", "--limit", "100"))

  return {
    read: async (text) => {
      project.write("TODO.md", text)
      if (!items) await project.json("init", "--accept")
      await listWork()
    },
    look: async () => {
      const { sessions } = await project.json("session", "list", "--limit", "100")
      const asking = await project.use(Effect.flatMap(Journal, ({ list }) => list("placement", { open: true })))
      return {
        lines: new Map(sessions.map(({ agent_id, work }) => [Number(agent_id.slice("agent-".length)), lineOf(work)])),
        questions: questionsIn(asking, lineOf, (task) => names.get(task))
      }
    },
    begin: async (line, name, standing) => {
      const [agent, key] = [project.as(`agent-${name}`), itemAt(line).external_key]
      await agent.json("start", key)
      if (standing === "parked") await agent.json("stop")
      if (standing === "done") {
        await agent.json("verify", "--", "true")
        await agent.json("done", "--check", "1=Seen")
      }
      const { filed } = await project.use(Effect.flatMap(Journal, ({ taskNames }) => taskNames))
      names.set(filed(key), name)
    },
    answer: async (line, as) => void (await project.json("work", "identify", itemAt(line).external_key, as)),
    loseIndex: () =>
      ["", "-wal", "-shm"].forEach((it) => rmSync(join(project.root, `.awr/index.db${it}`), { force: true }))
  }
}
