// The loops that were still open when their work was completed. They stay until they are closed, or filed as work.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { InvalidInput, NotFound } from "../../../services/domain/errors.ts"
import { foldedTitle } from "../../../services/domain/identity/likeness.ts"
import type { WorkKey } from "../../../services/domain/ids.ts"
import { carryLoops } from "../../../services/domain/journal/checkpoints.ts"
import { put, type Leftover, type Session } from "../../../services/domain/journal/records.ts"
import { shortKey, type Work } from "../../../services/domain/sources/projection.ts"
import { findWork } from "../project/lookup.ts"
import { commit, type WriteInput } from "../writes/commit.ts"
import { lastCheckpoint } from "./checkpoints.ts"

/** The record to put with a completion. It replaces that of an earlier one. */
export const leftoverOf = Effect.fnUntraced(function* (work: Work, session: Session) {
  const journal = yield* Journal
  const [earlier] = yield* journal.list("leftover", { work: work.external_key })
  const open_loops = (yield* lastCheckpoint(session))?.open_loops ?? []
  const puts =
    earlier || open_loops.length > 0
      ? [put("leftover", { id: earlier?.id ?? (yield* journal.newId), work: work.external_key, open_loops })]
      : []
  return { open_loops, puts }
})

/** A loop is filed once some item has its text as the title. */
export const unfiled = (loops: ReadonlyArray<string>) =>
  Effect.filter(loops, (loop) =>
    Effect.flatMap(SourceIndex, (index) => index.search({ text: loop, kind: "work", limit: 20 })).pipe(
      Effect.map(({ hits }) => !hits.some(({ title }) => foldedTitle(title) === foldedTitle(loop)))
    )
  )

const mostLooked = 50

/** Of completed work, newest first. Work that was reopened has its loops in its context again. */
export const openLeftovers = Effect.fnUntraced(function* (work?: WorkKey) {
  const records = yield* (yield* Journal).list("leftover", { work, open: true, limit: mostLooked })
  const items = records.length === 0 ? [] : yield* (yield* SourceIndex).work({ keys: records.map(({ work }) => work) })
  const isOver = ({ work }: Leftover) =>
    items.some((it) => it.external_key === work && (it.status === "completed" || it.pending === "unmerged"))
  const found = yield* Effect.forEach(records.filter(isOver), (record) =>
    Effect.map(unfiled(record.open_loops), (open_loops): Leftover => ({ ...record, open_loops }))
  )
  return found.filter(({ open_loops }) => open_loops.length > 0)
})

export const closeLeftovers = (
  input: WriteInput & { readonly work: string; readonly close_loops: ReadonlyArray<number> }
) =>
  commit({ name: "work close-loop", input, despiteFaults: true }, () =>
    Effect.gen(function* () {
      const { external_key: work } = yield* findWork(input.work)
      const [leftover] = yield* openLeftovers(work)
      if (!leftover) {
        return yield* new NotFound({
          message: `${shortKey(work)} is not completed work with open loops.`,
          hint: "While work is under way: awr save --next TEXT --close-loop N"
        })
      }
      const open_loops = yield* Either.mapLeft(
        carryLoops(leftover.open_loops, [], input.close_loops),
        ({ message }) => new InvalidInput({ message, hint: "See their numbers: awr status" })
      )
      const summary = `Closed: ${leftover.open_loops.filter((loop) => !open_loops.includes(loop)).join("; ")}`
      yield* (yield* Journal).record({
        work,
        event_type: "checkpoint.loops_closed",
        summary,
        puts: [put("leftover", { ...leftover, open_loops })]
      })
      return { work, open_loops }
    })
  )
