// The drill's project: bundled files in a temporary folder, with services and a journal of their own.
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { tmpdir } from "node:os"
import { join } from "node:path"
import delegations from "../../../../fixtures/workstreams/migration-takeover/delegations.md?raw"
import history from "../../../../fixtures/workstreams/migration-takeover/history.json" with { type: "json" }
import ledger from "../../../../fixtures/workstreams/migration-takeover/work-ledger.yaml?raw"
import { Unsupported } from "../../../services/domain/errors.ts"
import { Files } from "../../../services/Files.ts"
import { Journal } from "../../../services/Journal.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { ask } from "../../workflow/program.ts"
import { OtherProjects, type Services } from "../operation.ts"
import { onThisProgram } from "../workflow/this-program.ts"
import { OnFixture } from "./gate.ts"

export const ledgerFile = "work-ledger.yaml"
export const historyFile = "history.json"

const contents = { [ledgerFile]: ledger, [historyFile]: JSON.stringify(history), "delegations.md": delegations }

/** The folder goes when the scope closes. */
export const openFixture = Effect.gen(function* () {
  const servicesFor = yield* OtherProjects
  if (!servicesFor) {
    return yield* new Unsupported({
      message: "This program cannot open a second project.",
      hint: "Run: awr migrate drill"
    })
  }
  const files = yield* Files
  const { program, searchPath } = yield* Workspace
  const root = join(tmpdir(), `awr-drill-${yield* (yield* Journal).newId}`)
  yield* Effect.addFinalizer(() => Effect.ignore(files.removeFolder(root, { contents: true })))
  for (const [name, text] of Object.entries(contents)) yield* files.create(join(root, name), text)

  // None of the caller's settings comes along. The journal is named, or a worktree above the folder would move it.
  const env = { PATH: searchPath, AWR_JOURNAL: join(root, ".awr", "journal.db") }
  const services = Layer.fresh(servicesFor({ project: root, cwd: root, env, program, freshness: "source_refresh" }))

  /** Opens the project anew each time, as a command does, so that only what was stored is seen. */
  const within = <A, E>(effect: Effect.Effect<A, E, Services>) =>
    effect.pipe(Effect.provide(services), Effect.provideService(OnFixture, true))
  const query = <A, I>(reply: Schema.Schema<A, I>, ...args: ReadonlyArray<string>) =>
    within(onThisProgram(ask(reply, { args })))
  return { within, query, run: (...args: ReadonlyArray<string>) => query(Schema.Object, ...args) }
})
