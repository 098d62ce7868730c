// A format's way of changing a ledger: a pure function from its text and an edit to its next text.
import * as Arr from "effect/Array"
import * as Either from "effect/Either"
import { identity } from "effect/Function"
import * as Struct from "effect/Struct"
import { isDeepStrictEqual } from "node:util"
import type { LedgerEdit, NewWork, Renamed, WorkChanges } from "../../services/domain/planning/ledger-edit.ts"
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
  /** The item that is to change, as the index has it. */
  readonly item?: (Pick<WorkFact, "title" | "raw_status"> & { readonly line: number }) | undefined
  /** Git's folder that all worktrees share, where a tool may keep a lock. */
  readonly gitFolder?: string | undefined
}

export interface ToolCall {
  readonly argv: ReadonlyArray<string>
  readonly input?: string
}

/** For a file that is only an export: how its tool is asked for the change. The draft then only shows what is meant. */
export interface Delegation {
  /** Where the tool runs. */
  readonly folder: string
  readonly calls: ReadonlyArray<ToolCall>
  readonly exportTo: (path: string) => ToolCall
  /** Why a new export may not take the file's place, if it may not. */
  readonly objectionTo: (exported: string) => string | undefined
  /** The same change, for a person to make. */
  readonly byHand: string
}

export interface Draft {
  /** The whole text of each file that changes or is new. */
  readonly files: ReadonlyArray<{ readonly path: string; readonly text: string }>
  /** The changes of an update that the format has no place for, and that were therefore left out. */
  readonly unheld?: ReadonlyArray<keyof WorkChanges>
  /** Facts of the written items that quote the text around them. They may differ, but must contain any new value. */
  readonly quoting?: ReadonlyArray<"title" | "summary">
  /** What a new item must say where its fields are silent. */
  readonly defaults?: WorkChanges
  /** The locks that the ledger's own tool takes for such a change. */
  readonly locks?: ReadonlyArray<string>
  readonly delegation?: Delegation
  /** Other ways to write the edit, tried in order while none reads back right. */
  readonly fallbacks?: Iterable<Draft>
}

export interface Patched extends Draft {
  /** The key that each new item is read by. */
  readonly keys: ReadonlyArray<string>
  readonly renamed: ReadonlyArray<Renamed>
}

export type Patcher = (ledger: LedgerText, edit: LedgerEdit) => Either.Either<Patched, PatchFault>

/** Splices values into a format's text. `work` is what that text says now. */
export interface Writer {
  /** The format's own word for a priority, where it has a fixed set. */
  readonly priorityFor?: (ledger: LedgerText, wanted: string, work: ReadonlyArray<WorkFact>) => string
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
  ...Struct.omit(work, "external_key", "place", "step", "trusted_id"),
  depends_on: work.depends_on.map(({ key }) => keyOf(key)),
  parent: work.parent && keyOf(work.parent)
})

const folded = (text: string) => text.replace(/\s+/g, " ").trim()

/** Formats differ in the white space that they keep, and in whether they tell planned from ready. */
const plainly = (field: string, value: unknown): unknown => {
  if (Array.isArray(value)) {
    const members = value.map((member) => plainly(field, member))
    return field === "tags" || field === "depends_on" ? members.sort() : members
  }
  if (field === "status" && value === "ready") return "planned"
  return typeof value === "string" ? folded(value) || null : value
}

const firstDifference = (wanted: object, found: Readonly<Record<string, unknown>>) =>
  Object.entries(wanted).find(
    ([field, value]) =>
      value !== undefined &&
      value !== found[field] &&
      !isDeepStrictEqual(plainly(field, value), plainly(field, found[field]))
  )?.[0]

/** Whether the item says this already, so that there is nothing to write. */
export const alreadySays = (work: WorkFact, changes: WorkChanges): boolean =>
  firstDifference(changes, statedBy(work, identity)) === undefined

const misread = (field: string, title: string, found: unknown): PatchFault => ({
  ...unverified(
    `${field} of "${clip(title, 40)}" would read differently, as ${clip(JSON.stringify(found ?? null), 60)}`
  ),
  repair: "Reword any text that looks like an ID, a status or a dependency, or make this change in the file by hand."
})

/** Most items of a long list are untouched, and this tells so without copying them. */
const isUntouched = (old: WorkFact, work: WorkFact, keyOf: (key: string) => string) => {
  for (const name in work) {
    const field = name as keyof WorkFact
    const [then, now] = [old[field], work[field]]
    if (field === "place" || then === now) continue
    if (!(Array.isArray(then) && Array.isArray(now) && then.length + now.length === 0)) return false
  }
  return work.parent === null || keyOf(work.parent) === old.parent
}

/** Tells the new items from those that were there, which must all still be, in their order. */
const align = (
  before: ReadonlyArray<WorkFact>,
  after: ReadonlyArray<WorkFact>,
  added: ReadonlyArray<NewWork>
): Either.Either<Record<"kept" | "made", ReadonlyArray<WorkFact>>, PatchFault> => {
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
  const made = found.filter((work) => work !== undefined)
  if (kept.length !== before.length || after.length !== before.length + added.length)
    return Either.left(unverified("the file would then list other items than it should"))
  return made.length === added.length
    ? Either.right({ kept, made })
    : Either.left(misread("title", added[found.indexOf(undefined)]?.fields.title ?? "", fresh[0]?.title))
}

/** The keys of the new items, provided that exactly the intended facts differ. */
const checkDraft = (
  before: ReadonlyArray<WorkFact>,
  after: ReadonlyArray<WorkFact>,
  edit: LedgerEdit,
  { unheld = [], quoting = [], defaults }: Draft
): Either.Either<Pick<Patched, "keys" | "renamed">, PatchFault> => {
  const added = edit._tag === "Append" ? edit.items : []
  const aligned = align(before, after, added)
  if (Either.isLeft(aligned)) return Either.left(aligned.left)
  const { kept, made } = aligned.right

  const formerKeys = new Map(
    [
      ...Arr.zipWith(kept, before, (now, then) => [now.external_key, then.external_key] as const),
      ...Arr.zipWith(made, added, (now, { key }) => [now.external_key, key] as const)
    ].filter(([now, then]) => now !== then)
  )
  const formerKey = (key: string) => formerKeys.get(key) ?? key
  const written = (work: WorkFact, changes: WorkChanges) => {
    const contains = (field: "title" | "summary") => folded(work[field] ?? "").includes(folded(changes[field] ?? ""))
    return { ...changes, ...Object.fromEntries(quoting.filter(contains).map((field) => [field, undefined])) }
  }
  const wantedOf = (work: WorkFact, old: WorkFact): Readonly<Record<string, unknown>> | undefined => {
    if (edit._tag === "Append" || old.external_key !== edit.key) {
      if (isUntouched(old, work, formerKey)) return undefined
      // The heading of a task is the section of its parts.
      const isPart = edit._tag === "Update" && old.parent === edit.key
      return { ...statedBy(old, identity), ...(isPart && { section: undefined }) }
    }
    return {
      ...statedBy(old, identity),
      raw_status: undefined,
      // A task's own section is its summary too, and so shows any change made there.
      ...(old.summary?.includes("\n") && { summary: undefined }),
      ...written(work, Struct.omit(edit.changes, ...unheld))
    }
  }
  for (const [work, wanted] of [
    ...Arr.zipWith(kept, before, (work, old) => [work, wantedOf(work, old)] as const),
    ...Arr.zipWith(made, added, (work, { fields }) => [work, written(work, { ...defaults, ...fields })] as const)
  ]) {
    if (wanted === undefined) continue
    const found = statedBy(work, formerKey)
    const field = firstDifference(wanted, found)
    if (field)
      return Either.left(misread(field, typeof wanted.title === "string" ? wanted.title : work.title, found[field]))
  }
  return Either.right({
    keys: made.map(({ external_key }) => external_key),
    renamed: kept.flatMap(({ external_key: to }) => (formerKeys.has(to) ? { from: formerKey(to), to } : []))
  })
}

const withPriorities = (edit: LedgerEdit, wordFor: (wanted: string) => string): LedgerEdit => {
  const spelled = (changes: WorkChanges) =>
    changes.priority ? { ...changes, priority: wordFor(changes.priority) } : changes
  return edit._tag === "Update"
    ? { ...edit, changes: spelled(edit.changes) }
    : { ...edit, items: edit.items.map((item) => ({ ...item, fields: spelled(item.fields) })) }
}

/** Rereads what the writer made, and refuses it unless exactly the intended facts differ. */
export const verifying =
  (read: Adapter, writer: Writer): Patcher =>
  (ledger, asked) =>
    Either.gen(function* () {
      const before = yield* workIn(read, ledger.files)
      const edit = withPriorities(asked, (wanted) => writer.priorityFor?.(ledger, wanted, before) ?? wanted)
      const first = yield* edit._tag === "Append"
        ? writer.append(ledger, edit.items, before)
        : Either.flatMap(
            Either.fromNullable(
              before.find(({ external_key }) => external_key === edit.key),
              () => unverified(`the file has no item "${edit.key}"`)
            ),
            (item) => writer.update(ledger, item, edit.changes, before)
          )
      const verify = (draft: Draft): Either.Either<Patched, PatchFault> => {
        const { options, settings } = ledger
        const files = new Map(ledger.files.map((file) => [file.path, file]))
        const changed = draft.files.filter(({ path, text }) => files.get(path)?.text !== text)
        for (const { path, text } of changed)
          files.set(path, { domain: "ledger", options, settings, ...files.get(path), path, text })
        return (changed.length === 0 ? Either.right(before) : workIn(read, [...files.values()])).pipe(
          Either.mapLeft(({ rule }) => unverified(`the file would then be faulty (${rule})`)),
          Either.flatMap((after) => checkDraft(before, after, edit, draft)),
          Either.map((named) => ({ ...Struct.omit(draft, "quoting", "defaults", "fallbacks"), ...named }))
        )
      }
      const preferred = verify(first)
      if (Either.isRight(preferred)) return preferred.right
      for (const draft of first.fallbacks ?? []) {
        const other = verify(draft)
        if (Either.isRight(other)) return other.right
      }
      return yield* preferred
    })
