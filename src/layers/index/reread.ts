// Stores a changed source again, doing as little as is certain to give the same index as a fresh reading.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import { Files } from "../../services/Files.ts"
import { Workspace } from "../../services/Workspace.ts"
import { KiB } from "../../services/domain/limits.ts"
import { receiptPath } from "../../services/domain/secrets/review.ts"
import type { Source } from "../../services/domain/sources/manifest.ts"
import type { SourceState } from "../../services/domain/sources/projection.ts"
import { byteSize } from "../../services/domain/text/wording.ts"
import type { Database } from "../sql/database.ts"
import { parseSource, readState } from "./reading/reading.ts"
import { type Content, isOneFile } from "./reading/source-files.ts"
import { pieceCache } from "./tables/pieces.ts"
import { restateSurvey } from "./tables/restate.ts"
import { forgetText, keepText } from "./tables/texts.ts"
import { storeFacts } from "./tables/writes.ts"

const slowBytes = 256 * KiB

const readWhole = Effect.fnUntraced(function* (
  database: Database,
  source: Source,
  before: SourceState,
  content: Content,
  remembered: ReadonlyArray<string> = []
) {
  const bytes = content.files.reduce((sum, file) => sum + file.bytes.length, 0)
  if (bytes > slowBytes) yield* (yield* Workspace).progress(`Indexing ${source.path} (${byteSize(bytes)})…`)
  const pieces = yield* pieceCache(database, source.id)
  const facts = yield* Effect.either(parseSource(source, content, { cached: pieces.cached, remembered }))
  if (Either.isLeft(facts))
    return { state: { ...before, freshness: "stale" as const, fault: facts.left }, changes: [], loneEdit: undefined }

  yield* pieces.keep
  const { changes, loneEdit } = yield* storeFacts(database, source.id, facts.right)
  // On a first reading everything is new, and that says nothing about what changed in the file.
  return {
    state: readState(before, content, facts.right),
    changes: before.fingerprint === null ? [] : changes,
    loneEdit
  }
})

/** The formats in which one item can be read by itself. */
const localEdits: Partial<
  Record<Source["adapter"], () => Promise<typeof import("./local-edit.ts") | typeof import("./local-row.ts")>>
> = {
  "yaml-ledger-v1": () => import("./local-edit.ts"),
  "markdown-ledger-v1": () => import("./local-row.ts")
}

const readEdited = Effect.fnUntraced(function* (
  database: Database,
  source: Source,
  before: SourceState,
  content: Content,
  sameSettings: boolean,
  remembered: ReadonlyArray<string>
) {
  const load = localEdits[source.adapter]
  if (!load || !isOneFile(source, content)) return yield* readWhole(database, source, before, content, remembered)
  const { applyLocalEdit } = yield* Effect.promise(load)
  const local = sameSettings ? yield* applyLocalEdit(database, source, before, content) : undefined
  const result = local ?? (yield* readWhole(database, source, before, content, remembered))

  // A text that is read under a review is not kept: any edit voids the review, so the next must be screened whole.
  const review = yield* Effect.option(
    (yield* Files).stat(receiptPath(source.path, content.fingerprint.replace("sha256:", "")))
  )
  const { freshness, warning_total } = result.state
  // Nor is one with warnings, which no edit can be applied to and which may hold a secret.
  const isPlain = freshness === "fresh" && warning_total === 0 && Option.exists(review, Option.isNone)
  const bytes = isPlain ? content.files[0]?.bytes : undefined
  yield* bytes ? keepText(database, source.id, bytes, local?.splice) : forgetText(database, source.id)
  return result
})

/** `sameSettings` says that only the content has changed since the last reading. `surveyed` says that the survey still holds. */
export const reread = Effect.fnUntraced(function* (
  database: Database,
  source: Source,
  before: SourceState,
  content: Content,
  sameSettings: boolean,
  remembered: ReadonlyArray<string>
) {
  const { state, changes, loneEdit } = yield* readEdited(database, source, before, content, sameSettings, remembered)
  const mayRestate = loneEdit && sameSettings && before.freshness === "fresh"
  return {
    state,
    changes,
    surveyed: mayRestate ? yield* restateSurvey(database, loneEdit.outlineBefore, loneEdit.fact) : false
  }
})
