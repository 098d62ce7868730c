// Adds a file for each new task, modelled on the last file of open work.
import * as Either from "effect/Either"
import { posix } from "node:path"
import { idIn, prefixedBy } from "../../../services/domain/planning/keys.ts"
import type { WorkFact } from "../../../services/domain/sources/facts.ts"
import { covers, isPattern } from "../../../services/domain/sources/source-paths.ts"
import { normalizeEnds } from "../line-ends.ts"
import { nameOfFile, readTaskFile } from "../markdown/shapes/task-file.ts"
import type { LedgerText, PatchFault, Writer } from "../patcher.ts"
import { spellStatus } from "../status-spelling.ts"
import { type ChangedField, differingFields, noPlaceFor, statedFieldsOf, unusableId } from "../tracker-changes.ts"
import { layoutOf, simpleFields, spellings } from "./layout.ts"
import { liesWithOpenWork, pathBeside } from "./new-names.ts"
import { newTaskLines } from "./new-text.ts"

const heldFields: ReadonlyArray<ChangedField> = [...simpleFields, "title", "summary", "acceptance", "parent"]

const noFolder = (path: string): PatchFault => ({
  rule: "folder_unknown",
  message: `It is not clear where in ${path} a new task belongs.`,
  repair: "Write one file of open work there by hand. Later ones are modelled on it."
})

/** A file to imitate, and a path beside which open work belongs. */
const modelIn = ({ path, files }: LedgerText, work: ReadonlyArray<WorkFact>) => {
  const present = work.filter(({ archived }) => !archived)
  const isOpen = ({ place }: WorkFact) => liesWithOpenWork(place.file ?? "")
  const item =
    present.findLast((fact) => isOpen(fact) && ["planned", "ready"].includes(fact.status)) ??
    present.findLast(isOpen) ??
    work.at(-1)
  const file = files.find((other) => other.path === item?.place.file)
  if (!item || !file) {
    const first = isPattern(path) ? path.replaceAll("*", "first") : posix.join(path, "first.md")
    return { key: "first", beside: first, text: "---\nid: first\ntitle: First\nstatus: todo\n---\n" }
  }
  const { dir, base } = posix.parse(file.path)
  const elsewhere = [posix.join(dir, "..", base), posix.join(dir, "..", "todo", base)].find((other) =>
    covers(path, other)
  )
  return { key: item.external_key, beside: isOpen(item) && !item.archived ? file.path : elsewhere, text: file.text }
}

export const appendTaskFiles: Writer["append"] = (ledger, items, work) =>
  Either.gen(function* () {
    const { options, now } = ledger
    const { key: modelKey, beside, text } = modelIn(ledger, work)
    if (beside === undefined) return yield* Either.left(noFolder(ledger.path))
    const { text: modelText, eol } = normalizeEnds(text)
    const model = layoutOf(modelText, options)
    const modelId = idIn(ledger, modelKey)
    const hasIdField = model.frontKey("id") !== undefined || model.labelled("id") !== undefined
    const modelLabel = model.body?.heading.label
    const statesId = hasIdField || (modelLabel === modelId && /^[A-Z]/.test(modelId))

    const paths = ledger.files.map(({ path }) => path)
    const ids = new Map<string, string>()
    const placed = []
    for (const item of items) {
      const unheld = statedFieldsOf(item.fields).filter((field) => !heldFields.includes(field))
      if (unheld.length > 0) return yield* Either.left(noPlaceFor("A task file", item, unheld))
      const asked = statesId || item.isChosen ? idIn(ledger, item.key) : undefined
      const title = item.fields.title ?? idIn(ledger, item.key)
      const path = pathBeside(beside, paths, { title, id: asked, modelId, isExact: !statesId, now })
      const id = asked ?? nameOfFile(path)
      if (!covers(ledger.path, path)) return yield* Either.left(noFolder(ledger.path))
      if ([...ids.values()].includes(id) || work.some(({ external_key }) => idIn(ledger, external_key) === id))
        return yield* Either.left(unusableId(id, "another task has it"))
      paths.push(path)
      ids.set(item.key, id)
      placed.push({ fields: { ...item.fields, title }, id, path })
    }

    const idOf = (key: string) => ids.get(key) ?? idIn(ledger, key)
    const words = work.flatMap(({ raw_status }) => raw_status ?? [])
    const isUsual = (heading: string) =>
      ledger.files.filter((file) => file.text.includes(heading)).length >= Math.min(2, work.length)
    const files = []
    for (const { fields, id, path } of placed) {
      const named = {
        ...fields,
        depends_on: fields.depends_on?.map(idOf),
        parent: fields.parent && idOf(fields.parent)
      }
      const label = /^\d/.test(modelLabel ?? "")
        ? /\d+/.exec(id)?.[0]
        : statesId || id === nameOfFile(path)
          ? id
          : undefined
      const statusWord = spellStatus(fields.status ?? "planned", words, options)
      const needsId = hasIdField || (!statesId && id !== nameOfFile(path))
      // An ID field and an escaped text are the fallback, for what would not read back otherwise.
      const attempts = [needsId, true].flatMap((hasId) =>
        spellings.map(
          (spell) =>
            newTaskLines(
              model,
              { id: hasId ? id : undefined, label, statusWord, fields: named, now, isUsual },
              spell
            ).join(eol) + eol
        )
      )
      const readBack = (attempt: string) =>
        Either.getOrUndefined(readTaskFile({ path, text: attempt, domain: "ledger", options }))?.work[0]
      const fitting = attempts.find((attempt) => {
        const read = readBack(attempt)
        return (
          read?.external_key === prefixedBy(options)(id) &&
          differingFields(read, { title: fields.title, acceptance: fields.acceptance }).length === 0
        )
      })
      files.push({ path, text: fitting ?? attempts.at(-1) ?? "" })
    }
    return { files }
  })
