import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { InvalidInput } from "../../../services/domain/errors.ts"
import { flag, optional, text, texts, upTo } from "../../../services/domain/fields.ts"
import { KiB } from "../../../services/domain/limits.ts"
import { shellWord } from "../../../services/domain/text/wording.ts"

export const InitInput = Schema.Struct({
  goal: optional(upTo(16 * KiB), "What the project is for, if none of its files says so"),
  ledger: texts("A file, folder or pattern that lists the work"),
  decisions: texts("A folder of decision records"),
  status_map: texts("What a ledger's status word means, as FROM=TO"),
  field_map: texts("A ledger's own name for a field, as FIELD=NAME"),
  manifest: text("Use this manifest instead of looking for sources"),
  write_draft: text("Save the proposal to this new JSON file, for editing"),
  from_draft: text("Use the proposal in this draft"),
  local: flag("Leave nothing for Git to see: AWR's folder is ignored, and your ledgers are only read"),
  allow_writes: flag("Let AWR tick, add and edit tasks in your ledgers, whatever their format"),
  verify: texts("A shell command that must pass before any work counts as verified"),
  prepare: text("A shell command that readies a fresh copy of the project for those checks"),
  update: flag("In a project that is set up: find what is new, and add it to the manifest"),
  accept: flag("Write the manifest and any missing sources"),
  expected_preview: text("Refuse unless the preview still has this fingerprint")
})
export type InitInput = typeof InitInput.Type
type Field = keyof InitInput

export const flagName = (field: Field) => `--${field.replaceAll("_", "-")}`

const valuesOf = (input: InitInput, field: Field) => [input[field] ?? []].flat().filter((value) => value !== false)

export const givenFields = (input: InitInput) =>
  (Object.keys(InitInput.fields) as Array<Field>).filter((field) => valuesOf(input, field).length > 0)

/** The command that proposes the same again. */
export const proposingCommand = (input: InitInput, program = "awr init") =>
  givenFields(input)
    .filter((field) => field !== "accept" && field !== "write_draft" && field !== "expected_preview")
    .flatMap((field) =>
      valuesOf(input, field).map((value) =>
        value === true ? flagName(field) : `${flagName(field)} ${shellWord(value)}`
      )
    )
    .reduce((command, words) => `${command} ${words}`, program)

const exclusions: ReadonlyArray<{ field: Field; others: ReadonlyArray<Field>; hint: string }> = [
  {
    field: "from_draft",
    others: ["goal", "ledger", "decisions", "status_map", "field_map", "manifest", "write_draft"],
    hint: "A draft is the whole proposal: make the change in the draft."
  },
  {
    field: "manifest",
    others: ["goal", "ledger", "decisions"],
    hint: "A manifest names all the sources: make the change in the manifest."
  },
  {
    field: "update",
    others: ["goal", "manifest", "from_draft", "write_draft", "local"],
    hint: "An update only adds sources and mappings. Make any other change in the manifest or its files."
  },
  {
    field: "local",
    others: ["allow_writes"],
    hint: "A local project changes nothing that Git can see, so leave out one of the two."
  },
  {
    field: "write_draft",
    others: ["accept"],
    hint: "Write the draft, review it, then run: awr init --from-draft FILE --accept"
  }
]

export const refuseClashingFlags = (input: InitInput): Effect.Effect<void, InvalidInput> => {
  const given = givenFields(input)
  for (const { field, others, hint } of exclusions) {
    const other = others.find((name) => given.includes(name))
    if (other !== undefined && given.includes(field)) {
      return new InvalidInput({ message: `${flagName(field)} cannot be combined with ${flagName(other)}.`, hint })
    }
  }
  return Effect.void
}
