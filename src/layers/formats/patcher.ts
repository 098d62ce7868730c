// A format's way of changing a ledger: a pure function from its text and an edit to its next text.
import * as Arr from "effect/Array"
import * as Either from "effect/Either"
import { identity } from "effect/Function"
import * as Option from "effect/Option"
import * as Struct from "effect/Struct"
import { isDeepStrictEqual } from "node:util"
import type { LedgerEdit, NewWork, WorkChanges } from "../../services/domain/planning/ledger-edit.ts"
import type { Diagnostic, WorkFact } from "../../services/domain/sources/facts.ts"
import type { SourceOptions } from "../../services/domain/sources/manifest.ts"
import { clip } from "../../services/domain/text/wording.ts"
import type { Adapter, SourceText } from "./adapter.ts"

/** Why an edit cannot be made. */
export type PatchFault = Diagnostic & { readonly takesOnlyStatus?: boolean }

export interface LedgerText {
  /** The file, folder or pattern. */
  readonly path: string
  /** The one file that is to change. For new work in a folder of task files, all of them. */
  readonly files: ReadonlyArray<SourceText>
  readonly options: SourceOptions
  readonly settings?: string | undefined
  /** For the formats that date their changes. */
  readonly now: number
}

export interface Draft {
  /** The whole text of each file that changes or is new. */
  readonly files: ReadonlyArray<{ readonly path: string; readonly text: string }>
  /** The changes of an update that the format has no place for, and that were therefore left out. */
  readonly unheld?: ReadonlyArray<keyof WorkChanges>
}

export interface Patched extends Draft {
  /** The key that each new item is read by. */
  readonly keys: ReadonlyArray<string>
}

export type Patcher = (ledger: LedgerText, edit: LedgerEdit) => Either.Either<Patched, PatchFault>

/** Splices values into a format's text. `work` is what that text says now. */
export interface Writer {
  readonly update: (
    ledger: LedgerText,
    item: WorkFact,
    changes: WorkChanges,
    work: ReadonlyArray<WorkFact>
  ) => Either.Either<Draft, PatchFault>
  /** All of each item, or a refusal. */
  readonly append: (
    ledger: LedgerText,
    items: ReadonlyArray<NewWork>,
    work: ReadonlyArray<WorkFact>
  ) => Either.Either<Draft, PatchFault>
}

export const unverified = (reason: string): PatchFault => ({
  rule: "write_unverified",
  message: `The change was not made, because ${reason}.`,
  repair: "Make this change in the file by hand."
})

const workIn = (read: Adapter, files: ReadonlyArray<SourceText>) =>
  Either.map(Either.all(files.map(read)), (parts) =>
    parts.flatMap(({ work }, at) => work.map((fact) => ({ ...fact, place: { ...fact.place, file: files[at]?.path } })))
  )

/** What an item says, in the terms of a change. Its key and its place may shift with its neighbours. */
const statedBy = (work: WorkFact, keyOf: (key: string) => string): Readonly<Record<string, unknown>> => ({
  ...Struct.omit(work, "external_key", "place", "step"),
  depends_on: work.depends_on.map(({ key }) => keyOf(key)),
  parent: work.parent && keyOf(work.parent)
})

/** Formats differ in the white space that they keep, and in whether they tell planned from ready. */
const plainly = (field: string, value: unknown): unknown => {
  if (Array.isArray(value)) return value.map((member) => plainly(field, member))
  if (field === "status" && value === "ready") return "planned"
  return typeof value === "string" ? value.replace(/\s+/g, " ").trim() : value
}

const firstDifference = (wanted: object, found: Readonly<Record<string, unknown>>) =>
  Object.entries(wanted).find(
    ([field, value]) => value !== undefined && !isDeepStrictEqual(plainly(field, value), plainly(field, found[field]))
  )?.[0]

/** Tells the new items from those that were there, which must all still be, in their order. */
const align = (before: ReadonlyArray<WorkFact>, after: ReadonlyArray<WorkFact>, added: ReadonlyArray<NewWork>) => {
  const kept: Array<WorkFact> = []
  const fresh: Array<WorkFact> = []
  for (const work of after) {
    const old = before[kept.length]
    const isOld =
      added.length === 0 ||
      (old?.title === work.title && old.place.file === work.place.file && old.section === work.section)
    ;(isOld ? kept : fresh).push(work)
  }
  const found = added.map(({ fields }) => {
    const at = fresh.findIndex(({ title }) => plainly("title", title) === plainly("title", fields.title))
    return at < 0 ? undefined : fresh.splice(at, 1)[0]
  })
  return kept.length === before.length && fresh.length === 0
    ? Option.map(Option.all(found.map(Option.fromNullable)), (made) => ({ kept, made }))
    : Option.none()
}

/** The keys of the new items, provided that exactly the intended facts differ. */
const checkDraft = (
  before: ReadonlyArray<WorkFact>,
  after: ReadonlyArray<WorkFact>,
  edit: LedgerEdit
): Either.Either<ReadonlyArray<string>, PatchFault> => {
  const added = edit._tag === "Append" ? edit.items : []
  const { kept, made } = Option.getOrUndefined(align(before, after, added)) ?? {}
  if (!kept || !made) return Either.left(unverified("the file would then list other items than it should"))

  const formerKeys = new Map([
    ...Arr.zipWith(kept, before, (now, then) => [now.external_key, then.external_key] as const),
    ...Arr.zipWith(made, added, (now, { key }) => [now.external_key, key] as const)
  ])
  const now = (work: WorkFact) => statedBy(work, (key) => formerKeys.get(key) ?? key)
  const wantedOf = (old: WorkFact) => {
    const then = statedBy(old, identity)
    if (edit._tag === "Append" || old.external_key !== edit.key) return then
    // A task's own section is its summary too, and so shows any change made there.
    return {
      ...then,
      raw_status: undefined,
      ...(old.summary?.includes("\n") && { summary: undefined }),
      ...edit.changes
    }
  }
  for (const [work, wanted] of [
    ...Arr.zip(kept, before.map(wantedOf)),
    ...Arr.zip(
      made,
      added.map(({ fields }) => fields)
    )
  ]) {
    const field = firstDifference(wanted, now(work))
    if (field) return Either.left(unverified(`${field} of "${clip(work.title, 40)}" would read differently`))
  }
  return Either.right(made.map(({ external_key }) => external_key))
}

/** Rereads what the writer made, and refuses it unless exactly the intended facts differ. */
export const verifying =
  (read: Adapter, writer: Writer): Patcher =>
  (ledger, edit) =>
    Either.gen(function* () {
      const before = yield* workIn(read, ledger.files)
      const draft = yield* edit._tag === "Append"
        ? writer.append(ledger, edit.items, before)
        : Either.flatMap(
            Either.fromNullable(
              before.find(({ external_key }) => external_key === edit.key),
              () => unverified(`the file has no item "${edit.key}"`)
            ),
            (item) => writer.update(ledger, item, edit.changes, before)
          )
      const { options, settings } = ledger
      const files = new Map(ledger.files.map((file) => [file.path, file]))
      for (const { path, text } of draft.files)
        files.set(path, { domain: "ledger", options, settings, ...files.get(path), path, text })
      const after = yield* Either.mapLeft(workIn(read, [...files.values()]), ({ rule }) =>
        unverified(`the file would then be faulty (${rule})`)
      )
      const made =
        edit._tag === "Update" ? { ...edit, changes: Struct.omit(edit.changes, ...(draft.unheld ?? [])) } : edit
      return { ...draft, keys: yield* checkDraft(before, after, made) }
    })
