// beads keeps its issues in a database. A change is a call of `bd`, and the draft is what the export should then say.
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { sha256 } from "../../../services/domain/hash.ts"
import { idIn, keyIn } from "../../../services/domain/planning/keys.ts"
import type { WorkChanges } from "../../../services/domain/planning/ledger-edit.ts"
import type { WorkStatus } from "../../../services/domain/sources/facts.ts"
import { oneLine } from "../markdown/syntax/text.ts"
import { unverified, verifying, type Writer } from "../patcher.ts"
import {
  type ChangedField,
  nearestPriority,
  noPlaceFor,
  sortChanges,
  statedFieldsOf,
  unusableId
} from "../tracker-changes.ts"
import { Id, maybe } from "../tracker-records.ts"
import { bd, delegationOf, exportOf } from "./bd.ts"
import { blockingKinds, readBeads } from "./read.ts"

/** beads has no word for cancelled, and `closed` would say that the work was done. */
const statusWords: Partial<Record<WorkStatus, string>> = {
  planned: "open",
  ready: "open",
  in_progress: "in_progress",
  blocked: "blocked",
  completed: "closed"
}
const priorities = ["P0", "P1", "P2", "P3", "P4"]

/** A field's name in the export, and its flag of `bd update`. */
const names: Partial<Record<ChangedField, readonly [field: string, flag: string]>> = {
  status: ["status", "status"],
  title: ["title", "title"],
  summary: ["description", "description"],
  acceptance: ["acceptance_criteria", "acceptance"],
  priority: ["priority", "priority"],
  kind: ["issue_type", "type"],
  tags: ["labels", "set-labels"]
}

const holds = (changes: WorkChanges, field: ChangedField) => {
  if (field === "status") return (changes.status ?? "unknown") in statusWords
  if (field === "priority") return priorities.includes(changes.priority ?? "")
  // bd reads a list of labels as CSV.
  if (field === "tags") return !changes.tags?.some((tag) => /[,"\n]/.test(tag))
  return field in names || field === "depends_on" || field === "parent"
}

const valueOf = (changes: WorkChanges, field: ChangedField): unknown => {
  if (field === "status") return statusWords[changes.status ?? "unknown"]
  if (field === "priority") return priorities.indexOf(changes.priority ?? "")
  if (field === "acceptance") return changes.acceptance?.map(oneLine).join("\n")
  return field === "title" ? oneLine(changes.title ?? "") : changes[field]
}

const recordOf = (changes: WorkChanges, fields: ReadonlyArray<ChangedField>) =>
  Object.fromEntries(fields.flatMap((field) => (names[field] ? [[names[field][0], valueOf(changes, field)]] : [])))

const link = (issue_id: string, depends_on_id: string, type = "blocks") => ({ issue_id, depends_on_id, type })

const otherFields = Schema.Record({ key: Schema.String, value: Schema.Unknown })
const Link = Schema.Struct({ depends_on_id: Id, type: maybe(Schema.String) }, otherFields)
const decodeIssue = Schema.decodeUnknownEither(
  Schema.parseJson(Schema.Struct({ dependencies: maybe(Schema.Array(Link)) }, otherFields))
)

const update: Writer["update"] = (ledger, item, changes, work) =>
  Either.gen(function* () {
    const file = yield* exportOf(ledger)
    const lines = file.text.split("\n")
    const at = item.place.start_line - 1
    const issue = yield* Either.mapLeft(decodeIssue(lines[at], { propertyOrder: "original" }), () =>
      unverified("the issue's line was not found")
    )
    const { written, unheld } = sortChanges(item, changes, {
      // The summary that AWR reads takes in the design and the notes.
      holds: (field) => holds(changes, field) && !(field === "summary" && (issue.design || issue.notes)),
      has: () => false
    })

    const id = idIn(ledger, item.external_key)
    const had = item.depends_on.map(({ key }) => idIn(ledger, key))
    const needs = written.includes("depends_on") ? (changes.depends_on ?? []).map((key) => idIn(ledger, key)) : had
    const [added, removed] = [needs.filter((on) => !had.includes(on)), had.filter((on) => !needs.includes(on))]
    // Closing and reopening have commands of their own, with beads' checks and dates.
    const status = written.includes("status") ? valueOf(changes, "status") : undefined
    const reopens = status !== undefined && issue.status === "closed"
    const flags = written
      .filter((field) => field !== "status" || !(status === "closed" || (reopens && status === "open")))
      .flatMap((field) => (names[field] ? `--${names[field][1]}=${String(valueOf(changes, field))}` : []))
    const calls = [
      ...(reopens ? [bd("reopen", "--", id)] : []),
      ...(flags.length > 0 ? [bd("update", ...flags, "--", id)] : []),
      ...removed.map((on) => bd("dep", "remove", "--", id, on)),
      ...added.map((on) => bd("dep", "add", "--", id, on)),
      ...(status === "closed" ? [bd("close", "--", id)] : [])
    ]

    const dependencies = [
      ...(issue.dependencies ?? []).filter(
        ({ depends_on_id, type }) =>
          !(removed.includes(String(depends_on_id)) && blockingKinds.includes(type ?? "blocks"))
      ),
      ...added.map((on) => link(id, on))
    ]
    const next = { ...issue, ...recordOf(changes, written), ...(written.includes("depends_on") && { dependencies }) }
    const made = Object.fromEntries(written.map((field) => [field, changes[field]]))
    return {
      files: [
        { path: file.path, text: written.length > 0 ? lines.with(at, JSON.stringify(next)).join("\n") : file.text }
      ],
      unheld,
      delegation: delegationOf(file, work, calls, [[item.external_key, made]])
    }
  })

/** One import files a whole plan in one transaction. */
const append: Writer["append"] = (ledger, items, work) =>
  Either.gen(function* () {
    const file = yield* exportOf(ledger)
    const prefix = yield* Either.fromNullable(/^.+-/.exec(idIn(ledger, work.at(-1)?.external_key ?? ""))?.[0], () => ({
      rule: "id_unwritable",
      message: "No issue in this export shows the prefix of the project's IDs.",
      repair: "Make the first one with bd create, and export again."
    }))
    // A repeat after a crash makes the same IDs, so it files nothing twice.
    const seed = sha256(file.text)
    const ids = new Map(
      items.map(({ key, fields }, at) => {
        const hash = BigInt(`0x${sha256(JSON.stringify([seed, at, fields]))}`).toString(36)
        return [key, prefix + hash.slice(-6)]
      })
    )
    const idOf = (key: string) => ids.get(key) ?? idIn(ledger, key)
    let input = ""
    const wanted: Array<readonly [string, WorkChanges]> = []
    for (const item of items) {
      const { fields } = item
      const id = idOf(item.key)
      // An import overwrites an issue of the same ID, and the export may not show that there is one.
      if (item.isChosen) return yield* Either.left(unusableId(item.key, "only beads' database knows which are free"))
      const stated = statedFieldsOf(fields)
      const unheld = stated.filter((field) => !holds(fields, field))
      if (unheld.length > 0) return yield* Either.left(noPlaceFor("beads", item, unheld))
      const needs = (fields.depends_on ?? []).map(idOf)
      const dependencies = [
        ...needs.map((on) => link(id, on)),
        ...(fields.parent === undefined ? [] : [link(id, idOf(fields.parent), "parent-child")])
      ]
      const issue = { id, title: id, status: "open", priority: 2, issue_type: "task", ...recordOf(fields, stated) }
      input += `${JSON.stringify({ ...issue, ...(dependencies.length > 0 && { dependencies }) })}\n`
      wanted.push([keyIn(ledger, id), { title: fields.title, depends_on: needs.map((on) => keyIn(ledger, on)) }])
    }
    return {
      files: [{ path: file.path, text: file.text.replace(/(?<=[^\n])$/, "\n") + input }],
      delegation: delegationOf(file, work, [{ ...bd("import", "-"), input }], wanted)
    }
  })

export const beadsPatcher = verifying(readBeads, {
  update,
  append,
  priorityFor: (_, wanted) => nearestPriority(priorities, wanted)
})
