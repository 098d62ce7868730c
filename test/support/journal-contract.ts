// What every Journal promises. `npm test` holds SQLite to it, and `npm run test:team` PostgreSQL.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { describe, expect, it } from "vitest"
import { put } from "../../src/services/domain/journal/records.ts"
import { Journal } from "../../src/services/Journal.ts"
import { temporaryFolder } from "./project.ts"

const claim = (id, fields = {}) => ({
  ...{ id, work: "A", session_id: "S", branch_id: null, acquired_at: 1_790_000_000_000 },
  ...{ expires_at: null, released_at: null, ...fields }
})
const putting = (...claims) => ({ event_type: "note", summary: "", puts: claims.map((it) => put("claim", it)) })

export const describeContract = (newProject) =>
  describe("the contract", () => {
    const withJournal = async (body) => (await newProject()).use(Effect.flatMap(Journal, Effect.fnUntraced(body)))

    it("commits a transaction whole or not at all", () =>
      withJournal(function* (journal) {
        const note = (event_type) => journal.record({ event_type, summary: "" })
        const failing = (type) => Effect.ignore(journal.transact(Effect.zipRight(note(type), Effect.fail("no"))))
        const before = yield* journal.revision
        yield* failing("lost")
        yield* journal.transact(Effect.all([note("kept"), failing("lost.inside")]))
        expect([(yield* journal.revision) - before, yield* journal.tally({ after: before })]).toEqual([1, { kept: 1 }])
      }))

    it("goes on after a statement fails inside a transaction", () =>
      withJournal(function* (journal) {
        const twice = journal.record({ id: "ONCE", event_type: "note", summary: "" })
        const [, second] = yield* journal.transact(Effect.all([twice, Effect.flip(twice), journal.record(putting())]))
        expect([second._tag, (yield* journal.tally({})).note]).toEqual(["Storage", 2])
      }))

    it("numbers concurrent writes without a gap", () =>
      withJournal(function* (journal) {
        const before = yield* journal.revision
        const events = yield* Effect.all(Array(12).fill(journal.record(putting())), { concurrency: "unbounded" })
        const revisions = events.map(({ project_revision }) => project_revision - before).sort((a, b) => a - b)
        expect(revisions).toEqual(Array.from({ length: 12 }, (_, at) => at + 1))
      }))

    it("finds records by each facet, newest first, and stamps their changes", () =>
      withJournal(function* (journal) {
        const ids = (filter) => Effect.map(journal.list("claim", filter), (all) => all.map(({ id }) => id).join(""))
        expect(yield* journal.stamp("claim")).toBe("")
        const first = yield* journal.record(putting(claim("a"), claim("B", { work: "W" })))
        yield* journal.record(putting(claim("c", { branch_id: "trial", session_id: "T" })))
        const last = yield* journal.record(putting(claim("a", { released_at: 5 })))
        for (const [filter, expected] of [
          [{}, "caB"],
          [{ limit: 2 }, "ca"],
          [{ work: "W" }, "B"],
          [{ session: "T" }, "c"],
          [{ branch: null }, "aB"],
          [{ open: false }, "a"],
          [{ ids: ["B", "c", "z"] }, "cB"],
          [{ ids: [] }, ""],
          [{ before: first.project_revision + 1 }, "aB"],
          [{ changedAfter: first.project_revision }, "ca"]
        ]) {
          expect([filter, yield* ids(filter)]).toEqual([filter, expected])
        }
        expect(yield* journal.get("claim", "a")).toEqual(Option.some(claim("a", { released_at: 5 })))
        expect([yield* journal.count("claim", { open: true }), yield* journal.stamp("claim")]).toEqual([2, last.id])
      }))

    it("keeps the last state of a record that one event puts twice", () =>
      withJournal(function* (journal) {
        yield* journal.record(putting(claim("a"), claim("a", { released_at: 5 })))
        expect(yield* journal.list("claim")).toEqual([claim("a", { released_at: 5 })])
      }))

    it("keeps any text as it is, and searches it as text", () =>
      withJournal(function* (journal) {
        const texts = ["100%_!", "'; DROP TABLE events; --", "$1 ? \\", "舍入 🍎", "nul\0 \uffff0"]
        for (const text of texts) {
          const draft = { event_type: "note", summary: text, work: text, payload: { text } }
          const event = yield* journal.record({ ...draft, puts: [put("claim", claim(text, { work: text }))] })
          expect(yield* journal.events({ work: text })).toEqual([event])
          expect(yield* journal.list("claim", { work: text })).toEqual([claim(text, { work: text })])
        }
        const found = (containing) => Effect.map(journal.events({ containing }), (all) => all.map((it) => it.summary))
        expect([yield* found("%_"), yield* found("drop table")]).toEqual([[texts[0]], [texts[1]]])
      }))

    it("ignores the case of A to Z in a search, and of no other letter", () =>
      withJournal(function* (journal) {
        yield* journal.record({ event_type: "note", summary: "Échec in Übung" })
        const counts = yield* Effect.forEach(["ÉCHEC IN", "Übung", "échec", "übung"], (containing) =>
          Effect.map(journal.events({ containing }), ({ length }) => length)
        )
        expect(counts).toEqual([1, 1, 0, 0])
      }))

    it("keeps receipts and heartbeats without moving the revision", () =>
      withJournal(function* (journal) {
        const [revision, now] = [yield* journal.revision, yield* journal.now]
        const receipt = { key: "k", content: "c", result: { ok: true }, proposal_id: null }
        yield* journal.keepReceipt({ ...receipt, result: {}, proposal_id: "P" })
        yield* journal.keepReceipt(receipt)
        yield* Effect.forEach(["SessionStart", "Stop"], (name) => journal.beat("host", name))
        const beat = Option.getOrThrow(yield* journal.lastBeat("host"))
        expect([yield* journal.receipt("k"), yield* journal.receipt("K")]).toEqual([
          Option.some(receipt),
          Option.none()
        ])
        expect([beat.name, beat.at >= now, yield* journal.revision]).toEqual(["Stop", true, revision])
      }))

    it("backs up, restores and rebuilds more rows than one batch holds", () => {
      const [copy, kept] = ["copy.db", "kept.db"].map((name) => `${temporaryFolder()}/${name}`)
      return withJournal(function* ({ upkeep, ...journal }) {
        const state = Effect.all([journal.events({}), journal.list("claim"), journal.receipt("k")])
        yield* journal.transact(Effect.forEach(Array(210).keys(), (at) => journal.record(putting(claim(`${at}`)))))
        yield* journal.keepReceipt({ key: "k", content: "c", result: 1, proposal_id: null })
        const before = yield* state
        yield* upkeep.backup(copy)
        const later = yield* journal.record(putting(claim("later")))

        const restore = (check) =>
          Effect.scoped(
            Effect.flatMap(Effect.all([upkeep.openCopy(copy), upkeep.examine()]), ([opened, current]) =>
              opened.restore(current, kept, check)
            )
          )
        expect(yield* Effect.flip(restore(Effect.fail("no")))).toBe("no")
        expect(yield* journal.revision).toBe(later.project_revision)
        yield* restore(Effect.void)
        yield* upkeep.rebuildRecords
        expect(yield* state).toEqual(before)
        expect(yield* upkeep.examine()).toEqual({ event_ids: before[0].map(({ id }) => id).reverse(), faults: [] })
        expect((yield* upkeep.examine(kept)).event_ids.at(-1)).toBe(later.id)
      })
    })
  })
