// Backlog.md's config.yml: which statuses a project has.
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { parseDocument } from "yaml"
import type { WorkStatus } from "../../../services/domain/sources/facts.ts"
import { readStatus } from "../../../services/domain/sources/vocabulary.ts"

const Settings = Schema.Struct({ statuses: Schema.Array(Schema.String) })

// Backlog.md reads the file line by line, so an error elsewhere in it does not void a setting.
const parse = Option.liftThrowable((text: string): unknown => parseDocument(text, { schema: "failsafe" }).toJS())

const statusesIn = (text = "") =>
  Option.getOrUndefined(Option.flatMap(parse(text), Schema.decodeUnknownOption(Settings)))?.statuses ?? []

/** Only the last configured status finishes a task. The first begins it, and any other is on the way. */
export const configuredStatuses = (
  text: string | undefined
): Readonly<Record<string, Exclude<WorkStatus, "unknown">>> => {
  const statuses = statusesIn(text)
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
