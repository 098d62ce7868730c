// The drill's project: bundled files in a temporary folder, with services and a journal of their own.
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { identityIn } from "../../../services/Call.ts"
import { Files } from "../../../services/Files.ts"
import { Journal } from "../../../services/Journal.ts"
import type { Services } from "../../../services/Services.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { type AwrError, explain } from "../../../services/domain/errors.ts"
import { OnFixture } from "../../core/migration/gate.ts"
import { invokeOperation } from "../../runtime/nested.ts"
import { runningCommand } from "../../runtime/operation.ts"
import delegations from "./drill-project/delegations.md?raw"
import history from "./drill-project/history.json" with { type: "json" }
import ledger from "./drill-project/work-ledger.yaml?raw"

export const ledgerFile = "work-ledger.yaml"
export const historyFile = "history.json"

const contents = { [ledgerFile]: ledger, [historyFile]: JSON.stringify(history), "delegations.md": delegations }

interface Inputs {
  init: { accept: true; ledger: ReadonlyArray<string> }
  start: { work?: string; agent: string }
  save: { agent: string; next: string }
  "migrate preview": { file: string }
  "migrate apply": { file: string; expected_preview: string }
  "runtime backup": Record<string, never>
  "runtime check": { path: string }
  "runtime restore-preview": { path: string }
  "runtime restore": { path: string; expected_preview: string }
}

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
  const within = <A>(effect: Effect.Effect<A, AwrError, Services>) =>
    effect.pipe(Effect.provide(services), Effect.mapError(explain))
  const run = <Name extends keyof Inputs>(operation: Name, input: Inputs[Name]) =>
    invokeOperation(services, identityIn(env), { operation, input }).pipe(
      Effect.provideService(OnFixture, true),
      Effect.mapError(({ failure }) => failure),
      Effect.flatMap(({ output, failure }) => (failure ? Effect.fail(explain(failure)) : Effect.succeed(output)))
    )
  const query = <A, Name extends keyof Inputs>(reply: Schema.Schema<A>, operation: Name, input: Inputs[Name]) =>
    Effect.map(run(operation, input), Schema.decodeUnknownSync(reply))
  return { within, query, run }
})
