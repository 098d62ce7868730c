// The order in which Spec Kit and Kiro work through their lists.
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type { Part } from "../outline.ts"
import type { ListEntry } from "./entry.ts"

const isParallel = ({ fields }: ListEntry) => fields.tags?.split(",").includes("P") ?? false

const isSpecKit = (path: string, entries: ReadonlyArray<ListEntry>) =>
  entries.filter(({ label, box }) => box !== null && /^T-?\d{3}/.test(label ?? "")).length * 2 > entries.length &&
  (/(?:^|\/)specs\/[^/]+\/tasks?\.md$/i.test(path) && !path.includes(".kiro/") ? true : entries.some(isParallel))

const phaseOf = ({ headings }: ListEntry) =>
  headings.findLast((title) => /phase|阶段|階段/i.test(title)) ?? headings.at(-1)

/** Phase by phase and one task at a time, except that neighbours marked [P] share a step. */
const numberPhases = (entries: ReadonlyArray<ListEntry>) => {
  let step = 0
  let previous: ListEntry | undefined
  for (const entry of entries) {
    if (entry.parent === null) {
      const shares = previous && isParallel(previous) && isParallel(entry) && phaseOf(previous) === phaseOf(entry)
      if (!shares) step += 1
      previous = entry
    }
    entry.step = step
  }
}

const decodeWaves = Schema.decodeUnknownOption(
  Schema.parseJson(
    Schema.Struct({
      waves: Schema.Array(Schema.Struct({ tasks: Schema.Array(Schema.Union(Schema.String, Schema.Number)) }))
    })
  )
)

const wavesIn = (parts: ReadonlyArray<Part>) =>
  parts.flatMap(({ blocks }) =>
    blocks.flatMap((block) =>
      block.type === "code" && block.text.includes('"waves"')
        ? (Option.getOrUndefined(decodeWaves(/\{.*\}/s.exec(block.text)?.[0]))?.waves ?? [])
        : []
    )
  )

export const numberSteps = (path: string, entries: ReadonlyArray<ListEntry>, parts: ReadonlyArray<Part>) => {
  const waves = wavesIn(parts)
  if (waves.length === 0) return isSpecKit(path, entries) ? numberPhases(entries) : undefined
  const steps = new Map(waves.flatMap(({ tasks }, at) => tasks.map((label) => [String(label), at] as const)))
  // A checkpoint that no wave lists follows the tasks above it.
  let latest = 0
  for (const entry of entries) {
    const step = steps.get(entry.label ?? "") ?? (entry.parent && steps.get(entry.parent.label ?? "")) ?? undefined
    latest = Math.max(latest, step ?? 0)
    entry.step = step ?? latest + 0.5
  }
}
