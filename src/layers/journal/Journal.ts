import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import { randomInt } from "node:crypto"
import { monotonicFactory } from "ulid"
import type { Git } from "../../services/Git.ts"
import { Journal } from "../../services/Journal.ts"
import { SourceIndex } from "../../services/SourceIndex.ts"
import { type Launch, Workspace } from "../../services/Workspace.ts"
import { explain, Storage } from "../../services/domain/errors.ts"
import { capturedServices, onFirstUse, perCall } from "../lifetimes.ts"
import type { JournalDatabase } from "./engines/engine.ts"
import type { withMemory } from "./engines/postgres-memory.ts"
import { type Server, serverIn } from "./engines/setting.ts"
import { hideFromGit, mirrorPlace, openLocalJournal } from "./local.ts"
import { makeJournal } from "./store.ts"
import { withTaskNames } from "./task-names.ts"
import { upkeepOf } from "./upkeep.ts"

type Opening = Effect.Effect<JournalDatabase, Storage, Git | SourceIndex | Workspace | Scope.Scope>

const journalOn = Effect.fnUntraced(function* (
  opening: Opening,
  assemble: typeof withMemory = (_, build) => build({})
) {
  const services = yield* capturedServices<Git | SourceIndex | Workspace>()
  const workspace = yield* Workspace
  // Left to itself it would load Web Crypto.
  const ulid = monotonicFactory(() => randomInt(32) / 32)
  const open = yield* perCall(Effect.provide(Effect.zipRight(hideFromGit, opening), services))
  return yield* withTaskNames(
    assemble(
      open,
      ({ now = Effect.flatMap(open, (database) => database.now), revision, forUpkeep = open }) =>
        makeJournal(
          open,
          {
            now,
            newId: Effect.map(Clock.currentTimeMillis, ulid),
            upkeep: upkeepOf(forUpkeep, workspace, Effect.provide(mirrorPlace, services))
          },
          revision
        ),
      workspace.root
    )
  )
})

const inFile = Effect.gen(function* () {
  const project = yield* Effect.option((yield* SourceIndex).project)
  if (project._tag === "Some" && project.value.requiresServer) {
    return yield* new Storage({
      message: "This project shares its journal (team.require_server), and AWR_JOURNAL names no server.",
      hint: "Set AWR_JOURNAL to the team's postgres:// URL, wherever this command runs."
    })
  }
  return yield* openLocalJournal
})

const onServer = Effect.fnUntraced(function* (server: Server, env: Launch["env"]) {
  const memory = yield* Effect.promise(() => import("./engines/postgres-memory.ts"))
  const poolModule = Effect.promise(() => import("./engines/postgres-pool.ts"))
  const pool = yield* onFirstUse(Effect.flatMap(poolModule, ({ makePool }) => makePool(server, env)))
  return yield* journalOn(
    Effect.gen(function* () {
      const { id } = yield* Effect.mapError((yield* SourceIndex).project, (error) => new Storage(explain(error)))
      const { openServerJournal, schemaOf } = yield* Effect.promise(() => import("./engines/postgres-schema.ts"))
      return yield* openServerJournal(yield* Effect.uninterruptible(pool), schemaOf(id))
    }),
    memory.withMemory
  )
})

/** SQLite, unless AWR_JOURNAL names a server. The driver is loaded only then. */
export const JournalLive = ({ env }: Launch) =>
  Layer.scoped(
    Journal,
    Effect.flatMap(serverIn(env["AWR_JOURNAL"]), (server) => (server ? onServer(server, env) : journalOn(inFile)))
  )
