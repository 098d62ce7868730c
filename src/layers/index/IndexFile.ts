import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { join } from "node:path"
import { Files } from "../../services/Files.ts"
import { Workspace } from "../../services/Workspace.ts"
import { type Io, Storage } from "../../services/domain/errors.ts"
import { onFirstUse, perCall } from "../lifetimes.ts"
import { brokenPages, isCorruption, type Sqlite } from "../sql/sqlite.ts"
import { discardIndexFile, indexPath, openIndexFile } from "./tables/schema.ts"

/** This checkout's disposable database, shared by the Layers that keep something in it. */
export class IndexFile extends Context.Tag("awr/IndexFile")<
  IndexFile,
  {
    readonly open: Effect.Effect<Sqlite, Storage | Io>
    /** Reads the whole file. A broken one is discarded once it is closed. */
    readonly brokenPages: Effect.Effect<ReadonlyArray<string>, Storage | Io>
    /** For a step that parses stored JSON: text that no longer parses is damage which SQLite cannot see. */
    readonly parsing: <A, E, R>(step: Effect.Effect<A, E, R>) => Effect.Effect<A, E | Storage, R>
  }
>() {}

/** The statements are fixed, so one that SQLite rejects has met a table or a value that AWR never wrote. */
const showsDamage = (error: Storage) =>
  isCorruption(error) || /^SQLITE_(ERROR|CONSTRAINT)/.test(String(error.details?.cause))

export const IndexFileLive = Layer.scoped(
  IndexFile,
  Effect.gen(function* () {
    const path = join((yield* Workspace).root, indexPath)
    const withFiles = Effect.provideService(Files, yield* Files)

    const connection = yield* perCall(
      Effect.gen(function* () {
        const state = { damaged: false }
        // Added before the file is opened, so that it runs after the file is closed.
        yield* Effect.addFinalizer(() =>
          state.damaged ? Effect.ignore(withFiles(discardIndexFile(path))) : Effect.void
        )
        return { state, open: yield* onFirstUse(withFiles(openIndexFile(path))) }
      })
    )
    const discardFor = (reason: string) =>
      Effect.flatMap(connection, ({ state }) => {
        state.damaged = true
        return new Storage({
          message: `The index was damaged, so it is being discarded. ${reason}`,
          hint: "The next command rebuilds it from the sources.",
          details: { path, index_discarded: true }
        })
      })
    const noticing = <A, E, R>(step: Effect.Effect<A, E, R>) =>
      Effect.catchAll(step, (error): Effect.Effect<never, E | Storage> =>
        error instanceof Storage && error.details?.path === path && showsDamage(error)
          ? discardFor(error.message)
          : Effect.fail(error)
      )
    const watched = (database: Sqlite): Sqlite => ({
      ...database,
      query: (statement) => noticing(database.query(statement)),
      execute: (text) => noticing(database.execute(text)),
      transact: (body) => noticing(database.transact(body))
    })

    return IndexFile.of({
      open: Effect.flatMap(connection, ({ open }) => Effect.map(open, watched)),
      brokenPages: Effect.flatMap(connection, ({ state, open }) =>
        Effect.tap(Effect.flatMap(open, brokenPages), (pages) => void (state.damaged ||= pages.length > 0))
      ),
      parsing: Effect.catchAllDefect((defect) =>
        defect instanceof SyntaxError ? discardFor("It holds text that is not JSON.") : Effect.die(defect)
      )
    })
  })
)
