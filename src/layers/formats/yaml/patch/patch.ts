// Changes a YAML ledger by splicing values into its text, and rereads the result before handing it over.
import * as Either from "effect/Either"
import { idIn } from "../../../../services/domain/planning/keys.ts"
import type { LedgerEdit, WorkChanges } from "../../../../services/domain/planning/ledger-edit.ts"
import type { Diagnostic, WorkFact } from "../../../../services/domain/sources/facts.ts"
import type { SourceText } from "../../adapter.ts"
import { type Patcher, type PatchFault, unverified } from "../../patcher.ts"
import { itemsOf, itemsWithId } from "../items.ts"
import { type Ledger, openLedger } from "../lists.ts"
import { withDocument } from "../syntax/document.ts"
import { faultAt, type Node, unlessOdd } from "../syntax/tree.ts"
import { readWork } from "../work.ts"
import { appendToLedger } from "./append.ts"
import { blankWork, type Change, outstanding, strayChange } from "./changes.ts"
import { makeEditor, sharedValue, writtenEntries } from "./editor.ts"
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
  /** The refusal for when an item that borrows from the changed one changed with it. */
  readonly leak?: Diagnostic
}

/** Dependencies on this file's own items are written without the prefix that reading gives them. */
const localChanges = (ledger: Ledger, changes: WorkChanges, added: ReadonlySet<string>): WorkChanges => ({
  ...changes,
  depends_on: changes.depends_on?.map((key) => {
    const id = idIn(ledger, key)
    return id !== key && (added.has(id) || itemsWithId(ledger, id).length > 0) ? id : key
  })
})

const duplicate = (node: Node, id: string) =>
  faultAt(node, "duplicate_id", `The ID "${id}" is already used in this ledger.`, "Give each item an ID of its own.")

const draftUpdate = (ledger: Ledger, key: string, requested: WorkChanges): YamlDraft => {
  const { text, root, locate } = ledger.document
  const [item, twin] = itemsWithId(ledger, idIn(ledger, key))
  if (item === undefined) {
    throw faultAt(root, "work_not_found", `This ledger has no item "${key}".`, "See the keys with: awr work list")
  }
  if (twin) throw duplicate(twin.entry.value, twin.id)
  const changes = localChanges(ledger, requested, new Set())
  const before = readWork(ledger, item)
  const made = outstanding(before, changes)
  if (made.length === 0) return { text, expectations: [] }

  const editor = makeEditor(text)
  writeChanges(editor, ledger, item, changes, made)
  const record = item.entry.value
  const anchors = (writtenEntries(record)[0]?.value ?? record).within
  const { offset, ...refusal } = sharedValue(record).problem
  const leak = anchors.some((name) => text.includes(`*${name}`)) ? { ...refusal, ...locate(record) } : undefined
  return { text: editor.result(), expectations: [{ before, changes, made }], leak }
}

const draftAppend = (ledger: Ledger, requested: Extract<LedgerEdit, { _tag: "Append" }>["items"]): YamlDraft => {
  const { text, root } = ledger.document
  const ids = new Set<string>()
  for (const { key } of requested) {
    const id = idIn(ledger, key)
    const [existing] = itemsWithId(ledger, id)
    if (existing || ids.has(id)) throw duplicate(existing?.entry.value ?? root, id)
    ids.add(id)
  }
  const items = requested.map(({ key, fields }) => ({
    id: idIn(ledger, key),
    fields: localChanges(ledger, fields, ids)
  }))
  const editor = makeEditor(text)
  if (items.length > 0) appendToLedger(editor, ledger, items)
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

/** The parser and the editor see LF or CRLF and a final line break. `restore` takes back what that changed. */
const normalize = (saved: string) => {
  const bareCr = saved.includes("\r") && !saved.includes("\n")
  const text = bareCr ? saved.replaceAll("\r", "\n") : saved
  const unterminated = text !== "" && !text.endsWith("\n")
  const restore = (patched: string) => {
    const trimmed = unterminated ? patched.replace(/\r?\n$/, "") : patched
    return bareCr ? trimmed.replaceAll("\n", "\r") : trimmed
  }
  return { text: unterminated ? text + (text.includes("\r\n") ? "\r\n" : "\n") : text, restore }
}

/** The result is the same for every `pieceSize`; `Infinity` parses the file whole. */
export const patchInPieces = (source: SourceText, edit: LedgerEdit, pieceSize?: number) =>
  Either.gen(function* () {
    const inLedger = <A>(text: string, use: (ledger: Ledger) => A) =>
      withDocument(text, (document) => use(openLedger(document, source.options)), pieceSize)
    const { text, restore } = normalize(source.text)
    const draft = yield* inLedger(text, (ledger) =>
      edit._tag === "Update" ? draftUpdate(ledger, edit.key, edit.changes) : draftAppend(ledger, edit.items)
    )
    if (draft.expectations.length === 0) return source.text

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
    return patched
  })

export const patchYamlLedger = (source: SourceText, edit: LedgerEdit): Either.Either<string, PatchFault> =>
  patchInPieces(source, edit)

export const yamlPatcher: Patcher = ({ files: [file] }, edit) =>
  Either.gen(function* () {
    const source = yield* Either.fromNullable(file, () => unverified("the ledger has no file"))
    const files = [{ path: source.path, text: yield* patchYamlLedger(source, edit) }]
    return { files, keys: edit._tag === "Append" ? edit.items.map(({ key }) => key) : [] }
  })
