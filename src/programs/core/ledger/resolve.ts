// Settles merge conflicts in the ledgers. It takes no snapshot, since a ledger in conflict cannot be read.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { Files } from "../../../services/Files.ts"
import { Git, type Unmerged } from "../../../services/Git.ts"
import { type LedgerFile, SourceIndex } from "../../../services/SourceIndex.ts"
import { decodeText } from "../../../services/domain/decode.ts"
import { type AwrError, MutationUnsupported } from "../../../services/domain/errors.ts"
import { fingerprint } from "../../../services/domain/hash.ts"
import { limits } from "../../../services/domain/limits.ts"
import { hasMarkers, sidesOf } from "../../../services/domain/merging/markers.ts"
import { mergeLedger } from "../../../services/domain/merging/merge.ts"
import { mapThree } from "../../../services/domain/merging/versions.ts"
import type { Services } from "../../../services/Services.ts"
import { Text, Texts } from "../../../services/domain/sources/facts.ts"
import { adapterTraits, allowWrites, isWritable, manifestPath } from "../../../services/domain/sources/manifest.ts"
import { shellWord } from "../../../services/domain/text/wording.ts"
import { journalOverlay } from "../project/snapshot.ts"
import { removeStagedText } from "../writes/proposals.ts"

export const Resolution = Schema.Struct({
  /** Nothing is, or would be, left for a person. */
  ok: Schema.Boolean,
  applied: Schema.Boolean,
  files: Schema.Array(
    Schema.Struct({
      path: Schema.String,
      /** `partly` has conflicts left. `unmarked` had no markers any more, and `left` has a problem: neither is written. */
      outcome: Schema.Literal("settled", "partly", "unmarked", "left"),
      writable: Schema.Boolean,
      conflicts: Schema.Array(Schema.Struct({ line: Schema.Number, item: Text, values: Texts })),
      renumbered: Schema.Array(Schema.Struct({ from: Schema.String, to: Schema.String })),
      problem: Text
    })
  )
})
export type Resolution = typeof Resolution.Type

const plain = (text: string) => text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n")

/** Each line ends as it did in the file, whose ends need not be those that Git stores. */
const withEndsOf = (saved: string, text: string) => {
  const ends = new Map([...saved.matchAll(/^(.*)(\r?\n)/gm)].map(([, line, end]) => [line, end]))
  const usual = saved.split("\r\n").length * 2 > saved.split("\n").length ? "\r\n" : "\n"
  return text.replace(/^(.*)\n/gm, (_, line: string) => line + ((line && ends.get(line)) || usual))
}

/** The file's next text, or why it has to be merged by hand. */
const mergeFile = (file: LedgerFile, saved: string, unmerged: Unmerged | undefined, remembered: ReadonlySet<string>) =>
  Either.gen(function* () {
    const redo = `git checkout --merge -- ${shellWord(file.path)}`
    if (file.isExport) return yield* Either.left("It is only an export. Merge it with the tool that keeps it.")
    if (unmerged === "one_side_only")
      return yield* Either.left("One side removed or renamed it. Keep it with git add, or drop it with git rm.")
    if (!unmerged)
      return yield* Either.left(
        `Git has no conflict in it. Edit it by hand, or, if it was added too early, run: ${redo}`
      )
    if (Object.values(unmerged.texts).some(hasMarkers))
      return yield* Either.left("Its versions hold conflict markers themselves. Merge it by hand.")
    const marked = sidesOf(saved)
    if (!marked)
      return yield* Either.left(`Its markers are incomplete or ambiguous. Edit it by hand, or start over: ${redo}`)

    // A person's edits are in the texts that the marked file stands for, so merging those keeps them.
    const isEdited = (["ours", "theirs"] as const).some(
      (side) => plain(marked[side]).trimEnd() !== plain(unmerged.byLines[side]).trimEnd()
    )
    const texts = isEdited ? { ...marked, base: unmerged.texts.base } : unmerged.texts
    const { adapter } = file.source
    const merged = yield* Either.mapLeft(
      mergeLedger({
        read: file.read,
        texts: mapThree(texts, plain),
        labels: marked.labels,
        numbersMove: adapter === "markdown-ledger-v1",
        // The journal's history would stay with the old key, and a task file is named after its ID.
        mayRenumber: (key) => !remembered.has(key) && !adapterTraits[adapter].folder
      }),
      (reason) =>
        `It cannot be merged by items, because ${reason}. Edit it by hand${isEdited ? `, or drop the edits made to it since: ${redo}` : "."}`
    )
    const bom = [marked.ours, marked.theirs].every((text) => text.startsWith("\uFEFF")) ? "\uFEFF" : ""
    return { ...merged, text: bom + withEndsOf(saved, merged.text) }
  })

const resolveFiles = Effect.fnUntraced(function* (accept: boolean) {
  const [index, files] = [yield* SourceIndex, yield* Files]
  const ledgers = yield* index.ledgerFiles
  const unmerged = yield* (yield* Git).unmerged(new Set(ledgers.map(({ path }) => path)))
  const remembered = new Set(yield* (yield* journalOverlay).remembered)
  const manifest = yield* index.decodeManifest(manifestPath, yield* files.readText(manifestPath, limits.manifestBytes))
  const isSpared = (path: string) => manifest.project.local === true && !path.startsWith(".awr/")

  const plans = yield* Effect.forEach(
    ledgers.filter(({ path, isMarked }) => isMarked || unmerged.has(path)),
    Effect.fnUntraced(function* (file) {
      const { path, bytes } = file
      yield* decodeText(path, bytes)
      const saved = Buffer.from(bytes).toString()
      const writable = isWritable(file.source) && !isSpared(path)
      const row = { path, writable, conflicts: [], renumbered: [], problem: null }
      if (!hasMarkers(saved) && unmerged.get(path) !== "one_side_only")
        return { row: { ...row, outcome: "unmarked" as const } }
      return Either.match(mergeFile(file, saved, unmerged.get(path), remembered), {
        onLeft: (problem) => ({ row: { ...row, outcome: "left" as const, problem } }),
        onRight: ({ text, ...merged }) => ({
          row: { ...row, ...merged, outcome: merged.conflicts.length > 0 ? ("partly" as const) : ("settled" as const) },
          write: { path, text, writable, before: fingerprint(bytes) }
        })
      })
    })
  )

  const writes = accept ? plans.flatMap((plan) => ("write" in plan && plan.write) || []) : []
  for (const { path, writable } of writes) {
    yield* files.confine(path)
    if (writable) continue
    return yield* new MutationUnsupported({
      message: `AWR only reads ${path}, so nothing was written.`,
      hint: isSpared(path) ? `Remove local = true from ${manifestPath} first.` : `Allow writes first: ${allowWrites}`,
      details: { rule: "ledger_read_only", path }
    })
  }
  for (const { path, text, before } of writes) {
    yield* removeStagedText(path)
    yield* files.replace(path, text, before)
  }
  const rows = plans.map(({ row }) => row)
  return {
    ok: rows.every(({ outcome }) => outcome === "settled" || outcome === "unmarked"),
    applied: accept,
    files: rows
  }
})

/** Each file is replaced whole or not at all. Nothing is staged, and the next refresh tells the journal. */
export const resolveConflicts = (input: {
  readonly accept?: boolean
}): Effect.Effect<Resolution, AwrError, Services> =>
  input.accept ? Effect.flatMap(SourceIndex, (index) => index.exclusively(resolveFiles(true))) : resolveFiles(false)
