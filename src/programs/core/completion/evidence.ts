import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Files } from "../../../services/Files.ts"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { MutationConflict } from "../../../services/domain/errors.ts"
import { hashOf } from "../../../services/domain/hash.ts"
import { EvidenceId } from "../../../services/domain/ids.ts"
import { type Evidence, type EvidenceContent, put } from "../../../services/domain/journal/records.ts"
import { findWork } from "../project/lookup.ts"
import { findBranch } from "../sessions/branches.ts"
import { commit, type WriteInput } from "../writes/commit.ts"

/** Evidence is append-only: its key gives the same record back, or refuses another. */
export const recordEvidence = Effect.fnUntraced(function* (content: EvidenceContent) {
  const journal = yield* Journal
  const [earlier] = yield* journal.list("evidence", { key: content.external_key })
  if (earlier) {
    if (hashOf({ ...earlier, ...content }) === hashOf(earlier)) return earlier
    return yield* new MutationConflict({
      message: `The evidence key ${content.external_key} is taken, and evidence is never changed.`,
      hint: "Record it under a new key."
    })
  }
  const evidence: Evidence = { ...content, id: EvidenceId.make(yield* journal.newId), created_at: yield* journal.now }
  yield* journal.record({
    work: evidence.work,
    branch_id: evidence.branch_id,
    event_type: "evidence.recorded",
    summary: evidence.summary,
    payload: { evidence_id: evidence.id },
    puts: [put("evidence", evidence)]
  })
  return evidence
})

/** By key or by ID. */
export const evidenceNamed = Effect.fnUntraced(function* (name: string) {
  const journal = yield* Journal
  const [byKey] = yield* journal.list("evidence", { key: name })
  return byKey ?? (yield* journal.list("evidence", { ids: [name] }))[0]
})

export const localPath = (locator: string) => locator.replace(/^(project|file):\/\//, "")

export const ReportPlace = Schema.Literal("checkout", "journal", "elsewhere")

export const placeOfReport = Effect.fnUntraced(function* ({ locator, report }: Evidence) {
  const { authorizedRoots } = yield* (yield* SourceIndex).project
  const isHere = yield* Effect.isSuccess((yield* Files).confine(localPath(locator), authorizedRoots))
  const place: typeof ReportPlace.Type = isHere ? "checkout" : report === null ? "elsewhere" : "journal"
  return place
})

export const reportPlaceNotes = {
  checkout: null,
  journal: "its report is not in this clone; the journal has a copy",
  elsewhere: "its report is not in this clone, so it cannot be checked here"
}

export const addEvidence = (
  input: WriteInput &
    Pick<Evidence, "external_key" | "evidence_type" | "level" | "summary" | "locator" | "scope"> &
    Partial<Pick<Evidence, "sha256" | "source_sha" | "command" | "verified_at">> & {
      readonly work?: string
      readonly work_item_key?: string
      readonly branch?: string
      readonly branch_id?: string | null
    }
) =>
  commit({ name: "evidence add", input }, () =>
    Effect.gen(function* () {
      const { external_key, evidence_type, level, summary, locator, scope } = input
      const { sha256 = null, source_sha = null, command = null, verified_at = null } = input
      const named = input.work ?? input.work_item_key
      const evidence = yield* recordEvidence({
        ...{ external_key, evidence_type, level, summary, locator, scope, sha256, source_sha, command, verified_at },
        work: named ? (yield* findWork(named)).external_key : null,
        branch_id: (yield* findBranch(input.branch ?? input.branch_id)).id,
        report: null
      })
      return { evidence }
    })
  )
