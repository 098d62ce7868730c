// What each item must say after the merge, worked out from the facts alone.
import * as Option from "effect/Option"
import * as Struct from "effect/Struct"
import { isDeepStrictEqual } from "node:util"
import { mergeValue } from "./lines.ts"
import { type Fact, mapThree, type Side, type Three } from "./versions.ts"

export type Values = Readonly<Record<string, unknown>>

/** Keys shift with titles and neighbours, so links are given by the IDs of the merge. */
export const valuesOf = (fact: Fact, idOf: (key: string) => string): Values => ({
  ...Struct.omit(fact, "external_key", "place", "raw_status", "step", "trusted_id", "sidelined"),
  parent: fact.parent && idOf(fact.parent),
  depends_on: fact.depends_on?.map((link) => ({ ...link, key: idOf(link.key) }))
})

/** The entries of a list, or the lines of a text, in which a tick is no rewording. */
const membersOf = (value: unknown): ReadonlyArray<string> => {
  if (typeof value === "string") return value.replace(/\[.\]/g, "[ ]").split("\n")
  return Array.isArray(value) ? value.map((it) => JSON.stringify(it)) : []
}

const without = (some: ReadonlyArray<string>, others: ReadonlyArray<string>) =>
  some.filter((it) => !others.includes(it))

/** None if both sides replaced one member, each in its own way. */
const mergeMembers = ({ base, ours, theirs }: Three<ReadonlyArray<string>>) => {
  const known = [...base, ...ours.filter((it) => theirs.includes(it))]
  const isRivalled = without(base, [...ours, ...theirs]).length > 0
  if (isRivalled && without(ours, known).length > 0 && without(theirs, known).length > 0) return Option.none()
  return Option.some(new Set(without([...ours, ...theirs], [...without(base, ours), ...without(base, theirs)])))
}

/** A test of the merged value, or none if the sides changed it differently. */
const testOf = (field: string, values: Three<unknown>): Option.Option<(found: unknown) => boolean> => {
  const whole = mergeValue(values)
  // A heading that one side renames becomes the section of what the other adds under it.
  if (Option.isSome(whole)) return Option.some((found) => field === "section" || isDeepStrictEqual(found, whole.value))
  const isText = field === "summary" && typeof values.base === "string"
  if (!isText && !Array.isArray(values.base)) return Option.none()
  // A summary may quote the item's other values and its parts, which are checked themselves.
  return Option.map(
    mergeMembers(mapThree(values, membersOf)),
    (members) => (found) => isText || isDeepStrictEqual(new Set(membersOf(found)), members)
  )
}

export interface Expectation {
  /** The values that the sides changed differently. */
  readonly disputed: ReadonlyArray<string>
  /** The values that are not as they should be, in the text that takes this side in every dispute. */
  readonly misread: (found: Values, side: Side) => ReadonlyArray<string>
}

export const expectationOf = (values: Three<Values | undefined>): Expectation => {
  const { ours = values.theirs, theirs = ours } = values
  const fields = Object.keys({ ...ours, ...theirs })
  const of = (field: string) => mapThree({ base: values.base, ours, theirs }, (version) => version?.[field])
  const tests = (some: ReadonlyArray<string>) => some.map((field) => [field, testOf(field, of(field))] as const)
  const disputed = tests(fields).flatMap(([field, test]) => (Option.isNone(test) ? field : []))
  return {
    disputed,
    misread: (found, side) =>
      disputed.length > 0
        ? disputed.filter((field) => !isDeepStrictEqual(found[field], of(field)[side]))
        : tests(fields).flatMap(([field, test]) => (Option.exists(test, (holds) => holds(found[field])) ? [] : field))
  }
}
