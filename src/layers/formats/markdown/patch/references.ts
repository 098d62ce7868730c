// The names by which one item refers to another.
import { sha256 } from "../../../../services/domain/hash.ts"
import { idIn, isGeneratedKey } from "../../../../services/domain/planning/keys.ts"
import { setComment } from "./comments.ts"
import type { WorkList } from "./list.ts"
import type { LineEditor } from "./text/editor.ts"

const lettersOf = (hash: string) =>
  hash.slice(0, 3).replace(/./g, (digit) => "bcdfghjkmnpqrstz".charAt(parseInt(digit, 16)))

export interface References {
  /** An ID such as `add-tax-kqz` that the file does not use. It has no digits, so it starts no numbering. */
  readonly newId: (title: string) => string
  /** An item that is keyed by its title first gets an ID, so that the name outlives a rewording. */
  readonly nameOf: (key: string) => string
}

export const referencesIn = (list: WorkList, editor: LineEditor): References => {
  const given = new Map<string, string>()
  const taken = new Set<string>()
  const newId = (title: string) => {
    const words = title.toLowerCase().match(/[a-z]{1,10}/g) ?? ["task"]
    for (let attempt = 0; ; attempt++) {
      const id = [...words.slice(0, 2), lettersOf(sha256(`${attempt} ${title}`)) + "x".repeat(attempt >> 10)].join("-")
      if (taken.has(id) || list.source.text.includes(id)) continue
      taken.add(id)
      return id
    }
  }
  const nameOf = (key: string) => {
    const item = list.items.find(({ work }) => work.external_key === key)
    if (item === undefined) return key
    if (!isGeneratedKey(key)) return idIn(list.source, key)
    const id = given.get(key) ?? newId(item.work.title)
    if (!given.has(key)) setComment(editor, item, "id", id)
    given.set(key, id)
    return id
  }
  return { newId, nameOf }
}
