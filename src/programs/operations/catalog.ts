// Every operation, by the first word of its name. A command loads only its own module.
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
  ["work", () => import("./work/index.ts")],
  ["session", () => import("./session/index.ts")],
  ["context", () => import("./context/index.ts")],
  ["decision", () => import("./decision/index.ts")],
  ["source", () => import("./source/index.ts")],
  ["intake", () => import("./intake/index.ts")],
  ["execution", () => import("./execution/index.ts")],
  ["recovery", () => import("./execution/recovery.ts")],
  ["workflow", () => import("./workflow/index.ts")],
  ["evidence", () => import("./evidence/index.ts")],
  ["event", () => import("./event/index.ts")],
  ["proposal", () => import("./proposal/index.ts")],
  ["branch", () => import("./branch/index.ts")],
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
  "search"
]

export const commandWords = [...modules.keys()]

export const operationsOf = (word: string) =>
  Effect.promise(async () => (await modules.get(word)?.())?.operations ?? [])

export const loadCatalog = Effect.map(Effect.forEach(commandWords, operationsOf), (groups) => groups.flat())
