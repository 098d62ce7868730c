// Every operation, by the first word of its name. A command loads only its own module,
// and one that must be quick has a module to itself.
import * as Effect from "effect/Effect"
import type { Catalog, Operation } from "./operation.ts"

type Load = () => Promise<{ readonly operations: ReadonlyArray<Operation> }>

const modules = new Map<string, Load>([
  ["setup", () => import("../commands/setup/index.ts")],
  ["init", () => import("../commands/init/index.ts")],
  ["start", () => import("../commands/start/index.ts")],
  ["save", () => import("../commands/save/index.ts")],
  ["add", () => import("../commands/add/index.ts")],
  ["note", () => import("../commands/note/index.ts")],
  ["verify", () => import("../commands/verify/index.ts")],
  ["done", () => import("../commands/done/index.ts")],
  ["stop", () => import("../commands/stop/index.ts")],
  ["answer", () => import("../commands/answer/index.ts")],
  ["review", () => import("../commands/review/index.ts")],
  ["run", () => import("../commands/run/index.ts")],
  ["audit", () => import("../commands/audit/index.ts")],
  ["report", () => import("../commands/report/index.ts")],
  ["status", () => import("../commands/status/index.ts")],
  ["ready", () => import("../commands/ready/index.ts")],
  ["search", () => import("../commands/search/index.ts")],
  ["board", () => import("../commands/board/index.ts")],
  ["work", () => import("../commands/work/index.ts")],
  ["work show", () => import("../commands/work/show.ts")],
  ["session", () => import("../commands/session/index.ts")],
  ["context", () => import("../commands/context/index.ts")],
  ["decision", () => import("../commands/decision/index.ts")],
  ["source", () => import("../commands/source/index.ts")],
  ["intake", () => import("../commands/intake/index.ts")],
  ["execution", () => import("../commands/execution/index.ts")],
  ["recovery", () => import("../commands/recovery/index.ts")],
  ["workflow", () => import("../commands/workflow/index.ts")],
  ["client", () => import("../commands/client/index.ts")],
  ["client hook", () => import("../commands/client/hook.ts")],
  ["migrate", () => import("../commands/migrate/index.ts")],
  ["handoff", () => import("../commands/handoff/index.ts")],
  ["uninstall", () => import("../commands/uninstall/index.ts")],
  ["evidence", () => import("../commands/evidence/index.ts")],
  ["event", () => import("../commands/event/index.ts")],
  ["proposal", () => import("../commands/proposal/index.ts")],
  ["branch", () => import("../commands/branch/index.ts")],
  ["doctor", () => import("../commands/doctor/index.ts")],
  ["runtime", () => import("../commands/runtime/index.ts")],
  ["completions", () => import("../commands/completions/index.ts")],
  ["capabilities", () => import("../commands/capabilities/index.ts")]
])

export const commandWords = [...modules.keys()].filter((words) => !words.includes(" "))

const operationsIn = (keys: ReadonlyArray<string>) =>
  Effect.promise(async () =>
    (await Promise.all(keys.map((key) => modules.get(key)?.()))).flatMap((it) => it?.operations ?? [])
  )

const operationsOf = (noun: string) => operationsIn([...modules.keys()].filter((key) => key.split(" ")[0] === noun))

export const findOperation = Effect.fnUntraced(function* (words: ReadonlyArray<string>) {
  const names = [3, 2, 1].map((count) => words.slice(0, count).join(" "))
  const operations = yield* operationsIn(names.filter((name) => modules.has(name)).slice(0, 1))
  return names.flatMap((name) => operations.filter((operation) => operation.name === name))[0]
})

export const loadCatalog = Effect.map(Effect.forEach(commandWords, operationsOf), (groups) => groups.flat())

export const operationsUnder = (words: ReadonlyArray<string>) =>
  Effect.map(operationsOf(words[0] ?? ""), (all) => all.filter(({ name }) => name.startsWith(`${words.join(" ")} `)))

export const catalog: Catalog = { commandWords, all: loadCatalog, find: findOperation, under: operationsUnder }
