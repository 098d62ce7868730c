import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { join } from "node:path"
import { type Io, Storage } from "../services/domain/errors.ts"
import { Files } from "../services/Files.ts"
import { type Launch, Workspace } from "../services/Workspace.ts"
import { onFirstUse } from "./sql/database.ts"
import { discardIndexFile, indexPath, openIndexFile } from "./sql/index-schema.ts"
import { brokenPages } from "./sql/integrity.ts"
import { isCorruption, type Sqlite } from "./sql/sqlite.ts"

/** This checkout's disposable database, shared by the Layers that keep something in it. */
export class IndexFile extends Context.Tag("awr/IndexFile")<
  IndexFile,
  {
    readonly open: Effect.Effect<Sqlite, Storage | Io>
    readonly freshness: Launch["freshness"]
    /** Reads the whole file. A broken one is discarded once it is closed. */
    readonly brokenPages: Effect.Effect<ReadonlyArray<string>, Storage | Io>
    /** For a step that parses stored JSON: text that no longer parses is damage which SQLite cannot see. */
    readonly parsing: <A, E, R>(step: Effect.Effect<A, E, R>) => Effect.Effect<A, E | Storage, R>
  }
>() {}

/** The statements are fixed, so one that SQLite rejects has met a table or a value that AWR never wrote. */
const showsDamage = (error: Storage) =>
  isCorruption(error) || /^SQLITE_(ERROR|CONSTRAINT)/.test(String(error.details?.["cause"]))

export const IndexFileLive = (freshness: Launch["freshness"]) =>
  Layer.scoped(
    IndexFile,
    Effect.gen(function* () {
      const path = join((yield* Workspace).root, indexPath)
      const withFiles = Effect.provideService(Files, yield* Files)

      let damaged = false
      // Added before the file is opened, so that it runs after the file is closed.
      yield* Effect.addFinalizer(() => (damaged ? Effect.ignore(withFiles(discardIndexFile(path))) : Effect.void))
      const discardFor = (reason: string) => {
        damaged = true
        return new Storage({
          message: `The index was damaged, so it is being discarded. ${reason}`,
          hint: "The next command rebuilds it from the sources.",
          details: { path, index_discarded: true }
        })
      }

      const noticing = <A, E, R>(step: Effect.Effect<A, E, R>) =>
        Effect.mapError(step, (error) =>
          error instanceof Storage && error.details?.["path"] === path && showsDamage(error)
            ? discardFor(error.message)
            : error
        )
      const watched = (database: Sqlite): Sqlite => ({
        ...database,
        query: (statement) => noticing(database.query(statement)),
        execute: (text) => noticing(database.execute(text)),
        transact: (body) => noticing(database.transact(body))
      })
      const open = yield* onFirstUse(withFiles(openIndexFile(path)))
      return IndexFile.of({
        open: Effect.map(open, watched),
        brokenPages: Effect.tap(Effect.flatMap(open, brokenPages), (pages) => void (damaged ||= pages.length > 0)),
        freshness,
        parsing: Effect.catchAllDefect((defect) =>
          defect instanceof SyntaxError ? discardFor("It holds text that is not JSON.") : Effect.die(defect)
        )
      })
    })
  )
