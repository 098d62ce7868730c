// Gives a new task another ID, when both sides gave the same one to different tasks.
import * as Either from "effect/Either"
import { isDeepStrictEqual } from "node:util"
import type { WorkFact } from "../sources/facts.ts"
import { escapeRegExp } from "../text/wording.ts"
import type { Reader } from "./versions.ts"

/** The next key of the same family, if the key ends in a number. */
export const nextKey = (key: string, taken: ReadonlyArray<string>): string | undefined => {
  const [, stem, digits] = /^(.*?)(\d{1,12})$/.exec(key) ?? []
  if (stem === undefined || digits === undefined) return undefined
  const family = new RegExp(`^${escapeRegExp(stem)}(\\d{1,12})$`)
  const highest = taken.reduce((most, other) => Math.max(most, Number(family.exec(other)?.[1] ?? 0)), 0)
  return stem + String(highest + 1).padStart(digits.length, "0")
}

/** Nothing unless the text then reads as before, with `to` in every key and link that had `from`. */
export const renumber = (read: Reader, text: string, base: string, from: string, to: string): string | undefined => {
  const renamed = (key: string) => (key === from || key.startsWith(`${from}.`) ? to + key.slice(from.length) : key)
  const keysOf = ({ external_key, parent, depends_on }: WorkFact) => [
    external_key,
    parent ?? "",
    ...depends_on.map(({ key }) => key)
  ]
  const workIn = (text: string) => Either.match(read(text), { onLeft: () => [], onRight: ({ work }) => work })
  const work = workIn(text)
  const before = work.flatMap(keysOf)
  const wanted = before.map(renamed)
  const whole = (id: string) => new RegExp(`(?<![\\p{L}\\p{N}_-])${escapeRegExp(id)}(?![\\p{L}\\p{N}_]|-\\d)`, "gu")
  const [id = "", newId = ""] = [from, to].map((key) => key.split("/").at(-1))

  let result = text
  if (/\p{L}/u.test(id)) {
    // A name that the base never used means the new task wherever it stands, in prose too.
    if (!whole(id).test(base)) result = text.replace(whole(id), () => newId)
  } else {
    // A bare number may be anything, so it changes only where the reader takes it for this task.
    const [number = "", newNumber = ""] = [id, newId].map((it) => /\d+$/.exec(it)?.[0])
    const linking = work.filter((item) => keysOf(item).some((key) => key !== renamed(key)))
    let found = before
    for (const { index } of [...text.matchAll(whole(number))].reverse()) {
      const line = text.slice(0, index).split("\n").length
      if (!linking.some(({ place }) => place.start_line <= line && line <= place.end_line)) continue
      const tried = result.slice(0, index) + newNumber + result.slice(index + number.length)
      const keys = workIn(tried).flatMap(keysOf)
      if (!isDeepStrictEqual(keys, found) && isDeepStrictEqual(keys.map(renamed), wanted))
        [result, found] = [tried, keys]
    }
  }
  return isDeepStrictEqual(workIn(result).flatMap(keysOf), wanted) ? result : undefined
}
