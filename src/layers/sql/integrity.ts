import * as Effect from "effect/Effect"
import type { Database } from "./database.ts"
import { isCorruption } from "./sqlite.ts"

/** The first few faults that SQLite finds in a file. Some are too grave for it to list, and it fails instead. */
export const brokenPages = (database: Database) =>
  database
    .query((sql) => sql<{ integrity_check: string }>`PRAGMA integrity_check(5)`)
    .pipe(
      Effect.map((rows) => rows.flatMap((row) => row.integrity_check.split("\n"))),
      Effect.map((verdicts) => verdicts.filter((verdict) => verdict !== "ok" && !verdict.startsWith("***"))),
      Effect.catchIf(isCorruption, () => Effect.succeed(["its file is malformed"]))
    )
