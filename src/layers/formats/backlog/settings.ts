// Backlog.md's config.yml: which statuses a project has, and how its new tasks begin.
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { parseDocument } from "yaml"
import type { WorkStatus } from "../../../services/domain/sources/facts.ts"
import { readStatus } from "../../../services/domain/sources/vocabulary.ts"
import { isPlainWordFor, isSameStatus } from "../status-spelling.ts"

const Words = Schema.Array(Schema.String)

// Backlog.md reads the file line by line, so an error elsewhere in it does not void a setting.
const parse = Option.liftThrowable((text: string): unknown => parseDocument(text, { schema: "failsafe" }).toJS())

export const settingsIn = (text = "") => {
  const all = Option.getOrUndefined(Option.filter(parse(text), Predicate.isRecord)) ?? {}
  const setting = <A>(name: string, schema: Schema.Schema<A>) =>
    Option.getOrUndefined(Schema.decodeUnknownOption(schema)(all[name]))
  return {
    statuses: setting("statuses", Words) ?? [],
    defaultStatus: setting("default_status", Schema.String),
    priorities: setting("priorities", Words) ?? ["high", "medium", "low"],
    prefix: setting("task_prefix", Schema.NonEmptyString),
    idWidth: Number(setting("zero_padded_ids", Schema.String)) || undefined,
    definitionOfDone: setting("definition_of_done", Words) ?? []
  }
}

/** Only the last configured status finishes a task. The first begins it, and any other is on the way. */
export const configuredStatuses = (
  text: string | undefined
): Readonly<Record<string, Exclude<WorkStatus, "unknown">>> => {
  const statuses = settingsIn(text).statuses
  const meaningOf = (word: string, at: number) => {
    const usual = readStatus(word)
    // A board that ends in "Cancelled" has not made cancelling a success, and its "Done" still is one.
    if (usual === "cancelled" || readStatus(statuses.at(-1) ?? "") === "cancelled") {
      if (usual !== "unknown") return usual
    } else if (at === statuses.length - 1) return "completed"
    if (usual !== "unknown" && usual !== "completed") return usual
    return at === 0 ? "planned" : "in_progress"
  }
  return Object.fromEntries(statuses.map((word, at) => [word, meaningOf(word, at)]))
}

const defaultStatuses = { "To Do": "planned", "In Progress": "in_progress", Done: "completed" } as const

/** The configured status to write for a state, if the project has one. */
export const statusWordFor = (text: string | undefined, status: WorkStatus): string | undefined => {
  const { statuses, defaultStatus } = settingsIn(text)
  const words = Object.entries(statuses.length > 0 ? configuredStatuses(text) : defaultStatuses)
    .filter(([, meaning]) => isSameStatus(meaning, status))
    .map(([word]) => word)
  if (status === "completed") return words.at(-1)
  return (
    words.find((word) => word === defaultStatus) ??
    words.find((word) => isPlainWordFor(status, word, readStatus)) ??
    words[0]
  )
}
