import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Struct from "effect/Struct"
import { resolve } from "node:path"
import { type Examination, Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { InvalidInput, InvalidTransition, MutationConflict, NotFound } from "../../../services/domain/errors.ts"
import { hashOf } from "../../../services/domain/hash.ts"
import { inClone, lacksClone, withCheckouts } from "../../../services/domain/journal/checkouts.ts"
import { put, recordKinds } from "../../../services/domain/journal/records.ts"
import { liveRuns, refuseLiveRuns } from "../executions/live-runs.ts"
import { exists } from "../project/files.ts"
import { refuseDamaged } from "./check.ts"

/** Whether the history has still to be copied. Any command leaves source events, and those are no history to lose. */
const needsCopy = Effect.fnUntraced(function* ({ event_ids, faults }: Examination) {
  const journal = yield* Journal
  const details = faults.map(({ detail }) => detail)
  yield* refuseDamaged("The local journal is damaged", details, "Without AWR_JOURNAL, find the repair: awr doctor")
  if ((yield* journal.events({ id: event_ids.at(-1) ?? "" })).length > 0) return false
  if (Object.keys(yield* journal.tally({})).every((type) => type.startsWith("source."))) return true
  return yield* new MutationConflict({
    message: "The server already holds other history of this project, and two are never merged. Nothing was moved.",
    hint: "Go on with the server's. To replace it, keeping a backup: awr runtime restore with the local journal's file"
  })
})

/** Every clone has a "main", so this one's records take its name along. */
const signRecords = Effect.gen(function* () {
  const journal = yield* Journal
  const { clone, machine, root, checkout } = yield* Workspace
  yield* refuseLiveRuns(yield* liveRuns())
  if ((yield* journal.count("proposal", { open: true })) > 0) {
    const hint = "Without AWR_JOURNAL, find it and settle it: awr doctor"
    return yield* new InvalidTransition({ message: "A ledger write is unfinished. Nothing was moved.", hint })
  }
  const rename = (name: string) =>
    lacksClone(name) ? inClone(name, clone) : name === `${machine}:${root}` ? checkout : name
  const stored = yield* Effect.forEach(Struct.keys(recordKinds), (kind) =>
    Effect.map(journal.list(kind), (records) => records.map((record) => put(kind, record)))
  )
  // A journal that was on a server before has signed records too. One of those must not replace its newer namesake.
  const signed = stored
    .flat()
    .flatMap((record) => withCheckouts(record, rename).filter((it) => hashOf(it) !== hashOf(record)))
  for (const puts of Arr.chunksOf(signed, 1000)) {
    yield* journal.record({
      event_type: "source.journal_moved",
      summary: `Moved from ${clone}`,
      importance: "low",
      puts
    })
  }
})

export const moveJournalToServer = Effect.fnUntraced(function* (given: string | undefined) {
  const { requiresServer = false } = yield* (yield* SourceIndex).project
  const { cwd, clone, journalFile, journal: to } = yield* Workspace
  const journal = yield* Journal
  if (clone === null) {
    return yield* new InvalidInput({
      message: "AWR_JOURNAL names no server to move the journal to.",
      hint: "Set it to a postgres:// URL, and run this again."
    })
  }
  const from = given === undefined ? journalFile : resolve(cwd, given)
  if (!(yield* exists(from))) {
    return yield* new NotFound({
      message: `There is no journal at ${from}.`,
      hint: "With nothing to move, just go on."
    })
  }
  const { event_ids } = yield* journal.upkeep.adopt(from, (local, copy) =>
    Effect.whenEffect(Effect.zipRight(copy, signRecords), needsCopy(local))
  )
  const project_revision = yield* journal.revision
  return { ok: true, project_revision, from, to, events_moved: event_ids.length, require_server: requiresServer }
})
