import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { claimConflict } from "../../../services/domain/claims.ts"
import { InvalidInput } from "../../../services/domain/errors.ts"
import { Texts } from "../../../services/domain/facts.ts"
import type { Source } from "../../../services/domain/manifest.ts"
import { changeByHand } from "../../../services/domain/planning/by-hand.ts"
import { realChanges, refusalToEdit, repeatedCriterion } from "../../../services/domain/planning/changes.ts"
import { goalKeys } from "../../../services/domain/planning/links.ts"
import { shortKey, type Work } from "../../../services/domain/projection.ts"
import { callerKey } from "../../../services/domain/records.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { flag, workKey } from "../fields.ts"
import { holdingOf } from "../holdings.ts"
import { writableLedger } from "../ledger-write.ts"
import { findWork, keyWord } from "../lookup.ts"
import { defineOperation } from "../operation.ts"
import type { Snapshot } from "../snapshot.ts"
import { lines, next } from "../text.ts"
import { existingKey, keyByName, requireNoCycle } from "./dependencies.ts"
import { acceptFields, itemFields, itemFlags, listOf, plainChanges } from "./fields.ts"
import { author, diffText, previewFields, previewOrApply, previewText } from "./preview.ts"

const example = 'awr work edit ROW-1 --next-action "Fetch the ladders" --accept'

const Input = Schema.Struct({
  work: workKey,
  ...itemFields,
  activate: flag("Make a draft planned"),
  ...acceptFields
})
type Input = typeof Input.Type

/** Dependencies that the item has already are kept unchecked, so that an old fault does not stop a new edit. */
const dependenciesFor = Effect.fnUntraced(function* (work: Work, names: ReadonlyArray<string>, ledger?: Source) {
  const present = new Set(work.depends_on.map(({ key }) => key))
  const keys = new Set<string>()
  for (const name of names.map((name) => name.trim())) {
    keys.add(present.has(name) ? name : ((yield* existingKey(ledger, name)) ?? (yield* keyByName(name))))
  }
  yield* requireNoCycle(new Map([[work.external_key, [...keys].filter((key) => !present.has(key))]]))
  return [...keys]
})

const changeOf = Effect.fnUntraced(function* (input: Input, { project }: Snapshot) {
  const index = yield* SourceIndex
  const work = yield* findWork(input.work)
  const key = work.external_key
  const { caller, branch_id } = yield* author(input)
  const holding = yield* holdingOf(key, branch_id)
  if (holding && callerKey(holding.session.caller) !== callerKey(caller)) return yield* claimConflict(holding)

  const plain = plainChanges(input)
  yield* repeatedCriterion(shortKey(key), plain.acceptance) ?? Effect.void
  const ledger = writableLedger(project, work)
  const [goals, needs] = [listOf(input.goal), listOf(input.depends_on)]
  const changes = realChanges(work, {
    ...plain,
    status: input.activate ? "planned" : undefined,
    goals: goals && (yield* goalKeys(yield* index.facts("goal"))(goals)),
    depends_on: needs && (yield* dependenciesFor(work, needs, ledger))
  })
  yield* refusalToEdit(work, changes) ?? Effect.void
  if (!ledger) return yield* changeByHand(work, changes)

  const edit = { _tag: "Update", key, changes } as const
  const changed = Object.keys(changes)
  const event = {
    event_type: changes.status ? "work.activated" : "work.edited",
    summary: `Changed ${changed.join(", ")} of ${key}`,
    work: key,
    payload: { changed }
  }
  const result = { work: { external_key: key, title: changes.title ?? work.title }, changed }
  return { result, edit, patch: yield* index.patch(ledger, edit), events: [event] }
})

export const workEdit = defineOperation({
  name: "work edit",
  description: "Change a work item's fields. A list that is given replaces the old one",
  cli: { positionals: ["work"], flags: itemFlags, inputFile: {}, example },
  input: Input,
  output: Schema.Struct({
    ...previewFields,
    work: Schema.Struct({ external_key: Schema.String, title: Schema.String }),
    changed: Texts
  }),
  handler: Effect.fnUntraced(function* (input) {
    if (!input.activate && Struct.keys(itemFields).every((field) => input[field] === undefined)) {
      return yield* new InvalidInput({ message: "Name a field to change.", hint: `For example: ${example}` })
    }
    return yield* previewOrApply("edit", input, (snapshot) => changeOf(input, snapshot))
  }),
  render: (output) =>
    output.applied
      ? lines(
          `Changed ${shortKey(output.work.external_key)}`,
          diffText(output.preview),
          next(`awr work show ${keyWord(output.work.external_key)}`)
        )
      : previewText(output)
})
