// The beads-jsonl-v1 adapter: one issue a line.
import * as Arr from "effect/Array"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import type { WorkStatus } from "../../../services/domain/sources/facts.ts"
import type { Adapter } from "../adapter.ts"
import {
  criteriaIn,
  decodeRecord,
  factsOf,
  Id,
  JsonScalar,
  maybe,
  requiring,
  skippedRecord,
  textOf,
  type TrackerItem,
  WordList,
  wordsOf
} from "../tracker-records.ts"

const Issue = Schema.Struct({
  id: Id,
  title: Schema.String,
  status: maybe(Schema.String),
  description: maybe(Schema.String),
  acceptance_criteria: maybe(WordList),
  priority: maybe(JsonScalar),
  issue_type: maybe(Schema.String),
  assignee: maybe(Schema.String),
  labels: maybe(WordList),
  design: maybe(Schema.String),
  notes: maybe(Schema.String),
  defer_until: maybe(Schema.String),
  pinned: maybe(Schema.Boolean),
  ephemeral: maybe(Schema.Boolean),
  dependencies: maybe(Schema.Array(Schema.Struct({ depends_on_id: Id, type: maybe(Schema.String) })))
})
const decodeIssue = decodeRecord(Issue)

export const blockingKinds = ["blocks", "conditional-blocks", "waits-for"]

/** A pinned issue is a standing note that beads never offers as work. */
const ownStatuses = new Map<string | null | undefined, WorkStatus>([
  ["hooked", "in_progress"],
  ["pinned", "draft"],
  ["tombstone", "cancelled"]
])

/** The types that `bd ready` leaves out. A gate still holds up what depends on it. */
const unofferedTypes = ["gate", "molecule", "message", "merge-request", "agent", "role", "rig"]

const isUnoffered = ({ status, issue_type, pinned, ephemeral }: typeof Issue.Type) =>
  status !== "closed" && status !== "tombstone" && (pinned || ephemeral || unofferedTypes.includes(issue_type ?? ""))

const itemOf = (issue: typeof Issue.Type, line: number): TrackerItem => {
  const id = String(issue.id).trim()
  const linked = (kinds: ReadonlyArray<string>) =>
    (issue.dependencies ?? [])
      .filter(({ type }) => kinds.includes(textOf(type) ?? "blocks"))
      .map(({ depends_on_id }) => String(depends_on_id).trim())
  const deferredUntil = Date.parse(issue.defer_until ?? "")
  return {
    external_key: id,
    title: textOf(issue.title) ?? id,
    place: { pointer: `/${line - 1}`, start_line: line, end_line: line },
    raw_status: textOf(issue.status),
    fixedStatus: isUnoffered(issue) ? "draft" : undefined,
    ...(deferredUntil > 0 && { not_before: deferredUntil }),
    // An event records a change of state. beads lists an open one, but nobody is meant to do it.
    ...(issue.issue_type === "event" && { sidelined: true }),
    ownStatus: ownStatuses.get(issue.status),
    archived: issue.status === "tombstone",
    kind: textOf(issue.issue_type),
    owner: textOf(issue.assignee),
    priority: typeof issue.priority === "number" ? `P${issue.priority}` : textOf(issue.priority),
    summary: textOf([issue.description, issue.design, issue.notes].filter(Boolean).join("\n\n")),
    acceptance: criteriaIn(issue.acceptance_criteria),
    tags: wordsOf(issue.labels),
    parent: linked(["parent-child"])[0] ?? null,
    depends_on: requiring(linked(blockingKinds))
  }
}

const readLine = (text: string, line: number) =>
  Either.try({ try: (): unknown => JSON.parse(text), catch: () => "it is not valid JSON" }).pipe(
    Either.flatMap(decodeIssue),
    Either.mapBoth({
      onLeft: (problem) => skippedRecord("line", problem, line),
      onRight: (issue) => itemOf(issue, line)
    })
  )

export const readBeads: Adapter = ({ text, options }) => {
  const holdsIssue = (line: string) => line.trim() !== "" && !/(?<!\\)"_type"\s*:\s*"memory"/.test(line)
  const [skipped, items] = Arr.separate(
    text.split("\n").flatMap((line, at) => (holdsIssue(line) ? [readLine(line, at + 1)] : []))
  )
  const [first] = skipped
  if (first && items.length === 0) {
    return Either.left({ ...first, rule: "tracker_format", message: `No line holds a beads issue. ${first.message}` })
  }
  return Either.right(factsOf(items, skipped, options))
}
