// Changes a YAML ledger by splicing values into its text, and rereads the result before handing it over.
import * as Either from "effect/Either"
import { idIn, prefixedBy } from "../../../../services/domain/planning/keys.ts"
import type { LedgerEdit, NewWork, WorkChanges } from "../../../../services/domain/planning/ledger-edit.ts"
import type { Diagnostic, WorkFact } from "../../../../services/domain/sources/facts.ts"
import type { SourceText } from "../../adapter.ts"
import { normalizeEnds } from "../../line-ends.ts"
import { type Patcher, unverified } from "../../patcher.ts"
import { itemsOf, itemsWithId } from "../items.ts"
import { type Ledger, openLedger } from "../lists.ts"
import { withDocument } from "../syntax/document.ts"
import { faultAt, unlessOdd } from "../syntax/tree.ts"
import { readWork } from "../work.ts"
import { appendToLedger } from "./append.ts"
import { blankWork, type Change, outstanding, strayChange } from "./changes.ts"
import { makeEditor, sharedValue, writtenEntries } from "./editor.ts"
import { fitChanges } from "./fit.ts"
import { habitsOf } from "./habits.ts"
import { duplicate, hasNoId, localChanges } from "./naming.ts"
import type { PatchedLedger } from "./patched-ledger.ts"
import { writeChanges } from "./update.ts"

/** What an item must say afterwards: `changes`, and otherwise what it said before. */
interface Expectation {
  readonly before: Omit<WorkFact, "place">
  readonly changes: WorkChanges
  readonly made: ReadonlyArray<Change>
}

interface YamlDraft {
  readonly text: string
  readonly expectations: ReadonlyArray<Expectation>
  readonly unheld?: ReadonlyArray<Change>
  /** The refusal for when an item that borrows from the changed one changed with it. */
  readonly leak?: Diagnostic
}

const draftUpdate = (ledger: PatchedLedger, key: string, requested: WorkChanges): YamlDraft => {
  const { text, root, locate } = ledger.document
  const [item, twin] = itemsWithId(ledger, idIn(ledger, key))
  if (item === undefined) {
    throw faultAt(root, "work_not_found", `This ledger has no item "${key}".`, "See the keys with: awr work list")
  }
  if (twin) throw duplicate(twin.entry.value, twin.id)
  const record = item.entry.value
  const before = readWork(ledger, item)
  const local = localChanges(ledger, requested, new Map())
  if (outstanding(before, local).length === 0) return { text, expectations: [] }
  const habits = habitsOf(ledger, item, record)
  const { changes, written, unheld, id } = fitChanges(ledger, habits, item, before, local)
  if (written.length === 0) return { text, expectations: [], unheld }

  const editor = makeEditor(text)
  writeChanges(editor, ledger, habits, item, changes, written)
  const anchors = (writtenEntries(record)[0]?.value ?? record).within
  const { offset, ...refusal } = sharedValue(record).problem
  const leak = anchors.some((name) => text.includes(`*${name}`)) ? { ...refusal, ...locate(record) } : undefined
  const made = outstanding(before, changes)
  return {
    text: editor.result(),
    expectations: [{ before: { ...before, external_key: id }, changes, made }],
    unheld,
    leak
  }
}

const draftAppend = (ledger: PatchedLedger, requested: ReadonlyArray<NewWork>): YamlDraft => {
  const editor = makeEditor(ledger.document.text)
  const items = requested.length > 0 ? appendToLedger(editor, ledger, requested) : []
  const expectations = items.map(({ id, fields }): Expectation => ({
    before: blankWork(id),
    changes: fields,
    made: []
  }))
  return { text: editor.result(), expectations }
}

/** The first way in which the ledger fails an expectation. */
const shortfall = (ledger: Ledger, { before, changes, made }: Expectation) => {
  const id = before.external_key
  const [item, twin] = itemsWithId(ledger, id)
  if (item === undefined || twin) return `${id} would not be found exactly once`
  const after = readWork(ledger, item)
  // A new item takes its section and milestone from where it stands, so only an update is held to the rest.
  const field = outstanding(after, changes)[0] ?? (made.length > 0 ? strayChange(before, after, made) : undefined)
  return field && `${field} of ${id} would read differently`
}

/** An item without an ID is keyed by its title. Before another names it, that key is written down, so it can be reworded. */
const pinItems = (ledger: PatchedLedger, names: ReadonlyArray<string>) => {
  const editor = makeEditor(ledger.document.text)
  const ids = [...new Set(names)].flatMap((name) => {
    const [item] = itemsWithId(ledger, idIn(ledger, name))
    const record = item?.entry.value
    if (!item || record?.kind !== "map" || item.borrowed || record.marked || !hasNoId(ledger, item)) return []
    if (ledger.find(record, "id").length > 0) return []
    editor.addFields(record, [[ledger.options.field_map?.id ?? "id", item.id]], habitsOf(ledger, item, record).manner)
    return [item.id]
  })
  return { ids, text: editor.result() }
}

const namedIn = (edit: LedgerEdit) =>
  (edit._tag === "Update" ? [edit.changes] : edit.items.map(({ fields }) => fields)).flatMap(
    ({ parent, depends_on = [] }) => (parent ? [parent, ...depends_on] : depends_on)
  )

const patchText = (source: SourceText, edit: LedgerEdit, isJson: boolean, pieceSize?: number) =>
  Either.gen(function* () {
    const inLedger = <A>(text: string, use: (ledger: PatchedLedger) => A) =>
      withDocument(text, (document) => use({ ...openLedger(document, source.options), isJson }), pieceSize)
    const { text: original, restore } = normalizeEnds(source.text)
    const names = namedIn(edit)
    const pinned = names.length > 0 ? yield* inLedger(original, (ledger) => pinItems(ledger, names)) : undefined
    // In some layouts a written ID would be read as another key.
    const isPinned = (ledger: Ledger) => pinned?.ids.every((id) => itemsWithId(ledger, id).length === 1)
    const text = pinned?.ids.length && Either.getOrNull(inLedger(pinned.text, isPinned)) ? pinned.text : original
    const draft = yield* inLedger(text, (ledger) =>
      edit._tag === "Update" ? draftUpdate(ledger, edit.key, edit.changes) : draftAppend(ledger, edit.items)
    )
    const outcome = { ids: draft.expectations.map(({ before }) => before.external_key), unheld: draft.unheld ?? [] }
    if (draft.expectations.length === 0) return { ...outcome, text: source.text }

    const patched = restore(draft.text)
    const [reason] = yield* inLedger(patched, (ledger) =>
      draft.expectations.flatMap((expectation) => shortfall(ledger, expectation) ?? [])
    ).pipe(Either.mapLeft((fault) => unverified(`the file would then be faulty (${fault.rule})`)))
    if (reason !== undefined) return yield* Either.left(unverified(reason))

    if (draft.leak) {
      const changed = draft.expectations[0]?.before.external_key
      const others = (ledger: Ledger) =>
        JSON.stringify(
          Array.from(itemsOf(ledger), (item) => item.id !== changed && unlessOdd(() => readWork(ledger, item)))
        )
      const untouched = Either.getOrNull(inLedger(patched, others)) === (yield* inLedger(text, others))
      if (!untouched) return yield* Either.left(draft.leak)
    }
    return { ...outcome, text: patched }
  })

/** The result is the same for every `pieceSize`; `Infinity` parses the file whole. */
export const patchInPieces = (source: SourceText, edit: LedgerEdit, pieceSize?: number) =>
  Either.map(patchText(source, edit, false, pieceSize), ({ text }) => text)

export const ledgerPatcher =
  (syntax: "yaml" | "json"): Patcher =>
  ({ files: [file] }, edit) =>
    Either.gen(function* () {
      const source = yield* Either.fromNullable(file, () => unverified("the ledger has no file"))
      const { text, ids, unheld } = yield* patchText(source, edit, syntax === "json")
      const keys = edit._tag === "Append" ? ids.map(prefixedBy(source.options)) : []
      return { files: [{ path: source.path, text }], keys, renamed: [], unheld }
    })

export const yamlPatcher = ledgerPatcher("yaml")
