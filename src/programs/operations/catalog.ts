// Every operation, by the first word of its name. A command loads only its own module,
// and one that must be quick has a module to itself.
import * as Effect from "effect/Effect"
import type { Operation } from "./operation.ts"

type Load = () => Promise<{ readonly operations: ReadonlyArray<Operation> }>

const modules = new Map<string, Load>([
  ["init", () => import("./init/index.ts")],
  ["start", () => import("./everyday/start.ts")],
  ["save", () => import("./everyday/save.ts")],
  ["verify", () => import("./everyday/verify.ts")],
  ["done", () => import("./everyday/done.ts")],
  ["stop", () => import("./everyday/stop.ts")],
  ["answer", () => import("./everyday/answer.ts")],
  ["status", () => import("./status/status.ts")],
  ["ready", () => import("./status/ready.ts")],
  ["search", () => import("./search/index.ts")],
  ["board", () => import("../board/index.ts")],
  ["work", () => import("./work/index.ts")],
  ["work show", () => import("./work/show.ts")],
  ["session", () => import("./session/index.ts")],
  ["context", () => import("./context/index.ts")],
  ["decision", () => import("./decision/index.ts")],
  ["source", () => import("./source/index.ts")],
  ["intake", () => import("./intake/index.ts")],
  ["execution", () => import("./execution/index.ts")],
  ["recovery", () => import("./execution/recovery.ts")],
  ["workflow", () => import("./workflow/index.ts")],
  ["client", () => import("./client/index.ts")],
  ["client hook", () => import("./client/hook.ts")],
  ["migrate", () => import("./migrate/index.ts")],
  ["handoff", () => import("./handoff/index.ts")],
  ["uninstall", () => import("./setup/uninstall.ts")],
  ["evidence", () => import("./evidence/index.ts")],
  ["event", () => import("./event/index.ts")],
  ["proposal", () => import("./proposal/index.ts")],
  ["branch", () => import("./branch/index.ts")],
  ["doctor", () => import("./doctor/index.ts")],
  ["runtime", () => import("./runtime/index.ts")],
  ["completions", () => import("../cli/completions/index.ts")],
  ["capabilities", () => import("./capabilities/index.ts")]
])

export const everydayCommands: ReadonlyArray<string> = [
  "init",
  "start",
  "save",
  "verify",
  "done",
  "stop",
  "answer",
  "status",
  "ready",
  "search",
  "board"
]

export const commandWords = [...modules.keys()].filter((words) => !words.includes(" "))

const operationsIn = (keys: ReadonlyArray<string>) =>
  Effect.promise(async () =>
    (await Promise.all(keys.map((key) => modules.get(key)?.()))).flatMap((it) => it?.operations ?? [])
  )

export const operationsOf = (noun: string) =>
  operationsIn([...modules.keys()].filter((key) => key.split(" ")[0] === noun))

/** The operation with the longest name that these words begin with. */
export const findOperation = Effect.fnUntraced(function* (words: ReadonlyArray<string>) {
  const names = [3, 2, 1].map((count) => words.slice(0, count).join(" "))
  const operations = yield* operationsIn(names.filter((name) => modules.has(name)).slice(0, 1))
  return names.flatMap((name) => operations.filter((operation) => operation.name === name))[0]
})

export const loadCatalog = Effect.map(Effect.forEach(commandWords, operationsOf), (groups) => groups.flat())
