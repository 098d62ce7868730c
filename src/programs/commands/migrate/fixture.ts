// The drill's project: bundled files in a temporary folder, with services and a journal of their own.
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { Files } from "../../../services/Files.ts"
import { Journal } from "../../../services/Journal.ts"
import type { Services } from "../../../services/Services.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { OnFixture } from "../../core/migration/gate.ts"
import { runningCommand } from "../../runtime/operation.ts"
import { ask } from "../../workflow/program.ts"
import { onThisProgram } from "../workflow/this-program.ts"
import delegations from "./drill-project/delegations.md?raw"
import history from "./drill-project/history.json" with { type: "json" }
import ledger from "./drill-project/work-ledger.yaml?raw"

export const ledgerFile = "work-ledger.yaml"
export const historyFile = "history.json"

const contents = { [ledgerFile]: ledger, [historyFile]: JSON.stringify(history), "delegations.md": delegations }

/** The folder goes when the scope closes. */
export const openFixture = Effect.gen(function* () {
  const { servicesFor } = yield* runningCommand
  const files = yield* Files
  const { program, searchPath } = yield* Workspace
  const root = join(tmpdir(), `awr-drill-${yield* (yield* Journal).newId}`)
  yield* Effect.addFinalizer(() => Effect.ignore(files.removeFolder(root, { contents: true })))
  for (const [name, text] of Object.entries(contents)) yield* files.create(join(root, name), text)

  // None of the caller's settings comes along. The journal is named, or a worktree above the folder would move it.
  const env = { PATH: searchPath, AWR_JOURNAL: join(root, ".awr", "journal.db") }
  const services = Layer.fresh(servicesFor({ project: root, cwd: root, env, program }))

  /** Opens the project anew each time, as a command does, so that only what was stored is seen. */
  const within = <A, E>(effect: Effect.Effect<A, E, Services>) =>
    effect.pipe(Effect.provide(services), Effect.provideService(OnFixture, true))
  const query = <A, I>(reply: Schema.Schema<A, I>, ...args: ReadonlyArray<string>) =>
    within(onThisProgram(ask(reply, { args })))
  return { within, query, run: (...args: ReadonlyArray<string>) => query(Schema.Object, ...args) }
})
