// Reads a dependency cell: keys, titles, ranges, and keys inside a few words of prose.
import type { Diagnostic, WorkFact } from "../../../../services/domain/sources/facts.ts"
import { isBlank, splitList, withoutCodeMarks } from "../syntax/text.ts"
import { jsonList, type ListEntry } from "./entry.ts"
import { sectionKey, titleOf } from "./keys.ts"
import { splitDependencies } from "./titles.ts"

const optionalWords = /\b(?:soft|optional(?:ly)?|recommended|ideally)\b|可选|建议/i
const reversedWords = /^(?:before|blocks|unblocks)\b/i
const range = /^(\S+?)\s*(?:\.{2,3}|[–—~～]|\s(?:-|to|through)\s)\s*(\S+)$|^(\D*\d[\d.]*)-(\D*\d[\d.]*)$/

const numberedGroup = /\b(stage|phase|sprint|milestone|wave|week|PR) #?(\d+)\b/gi

const withoutAside = (clause: string) => /^([^(（]*)[(（].*[)）]$/.exec(clause.trimEnd())?.[1]?.trimEnd() ?? clause

const stemOf = (id: string | undefined) => id && /^\D*(?=\d)/.exec(id)?.[0].toUpperCase()

const unpadded = (key: string) => key.replace(/^0+(?=\d+$)/, "")

/** Keys are as the file spells them. A name that matches nothing is kept, since another ledger may hold it. */
export const dependencyReader = (owners: ReadonlyMap<string, ListEntry>, warn: (warning: Diagnostic) => void) => {
  let otherNames: Map<string, string | undefined> | undefined
  const keyNamed = (name: string) => {
    if (otherNames === undefined) {
      otherNames = new Map()
      for (const [key, entry] of owners) {
        for (const other of new Set([
          unpadded(key),
          withoutCodeMarks(titleOf(entry)),
          ...(entry.remarked ? [withoutCodeMarks(splitDependencies(titleOf(entry)).before)] : [])
        ])) {
          otherNames.set(other, otherNames.has(other) ? undefined : key)
        }
      }
    }
    return otherNames.get(unpadded(name))
  }

  const resolve = (written: string, from: ListEntry) => {
    const name = written.replace(/^#/, "")
    if (owners.has(name)) return name
    return owners.has(sectionKey(from, name)) ? sectionKey(from, name) : keyNamed(name)
  }

  const expandRange = (part: string, from: ListEntry) => {
    const [first = "", last = ""] = range.exec(part)?.slice(1).filter(Boolean) ?? []
    const [, stem = "", low] = /^(.*?)(\d+)$/.exec(first) ?? []
    const high = Number(last.startsWith(stem) ? last.slice(stem.length) : last)
    const count = high - Number(low) + 1
    if (low === undefined || !Number.isInteger(count) || count < 2 || count > 1000) return undefined
    const keys = Array.from({ length: count }, (_, at) =>
      resolve(stem + String(Number(low) + at).padStart(low.length, "0"), from)
    )
    return keys[0] && keys.at(-1) ? keys.filter((key) => key !== undefined) : undefined
  }

  /** "Stage 4" is not row 4, unless the rows are stages. */
  const withoutGroups = (part: string, from: ListEntry) =>
    part.replace(numberedGroup, (written, group: string, number: string) => {
      const row = owners.get(resolve(number, from) ?? "")
      const word = group.toLowerCase()
      const isGroup = row !== undefined && titleOf(row).toLowerCase().startsWith(word)
      return isGroup || from.headings.at(-1)?.toLowerCase().includes(`${word}s`) ? written : ""
    })

  const keysInProse = (part: string, from: ListEntry) => {
    const words =
      withoutGroups(part, from)
        .match(/[A-Za-z\d](?:[\w./-]*\w)?/g)
        ?.flatMap((word) => (resolve(word, from) ? word : word.split("/"))) ?? []
    const numbers = words.filter((word) => /\d/.test(word) || owners.has(word))
    const named = numbers.flatMap((word) => resolve(word, from) ?? [])
    // Prose that gives the item's own number speaks of another list's item.
    if (named.every((key) => owners.get(key) === from)) return [part]
    // In "T1 and X-9" the second is a key too, though not of this file.
    return numbers.flatMap(
      (word) => expandRange(word, from) ?? resolve(word, from) ?? (/^[A-Z]+-?\d+$/.test(word) ? word : [])
    )
  }

  let stems: ReadonlySet<string | undefined> | undefined
  /** Of a remark that names no item, only what is meant as a key counts: "T099", but not "S3 access". */
  const mistypedKeys = (part: string) => {
    const known = (stems ??= new Set(Array.from(owners.values(), ({ label, fields }) => stemOf(label ?? fields.id))))
    const alone = /^(?:tasks? |任务 ?)?#?([A-Z-]*\d[\w.-]*)$/i.exec(part)?.[1]
    const hasIds = [...known].some((stem) => stem !== undefined)
    if (alone !== undefined && (hasIds || /^[A-Z]+(?:-|\d\d)/.test(alone))) return [alone]
    return (part.match(/\b[A-Z][A-Z-]*\d[\w.]*\b/g) ?? []).filter((word) => known.has(stemOf(word)))
  }

  return (entry: ListEntry): WorkFact["depends_on"] => {
    const cell = entry.fields.depends_on ?? ""
    const found = new Map<string, boolean>()
    const add = (key: string, required: boolean) => found.set(key, required || found.get(key) === true)
    const listed = jsonList(cell)
    for (const name of listed ?? []) add(resolve(name, entry) ?? name, true)
    for (const clause of listed ? [] : cell.split(/[;；\n]/)) {
      if (isBlank(withoutAside(clause) || clause)) continue
      const softClause = /^\s*(?:soft|optional)\s*[:：]/i.test(clause)
      for (const part of splitList(clause)) {
        const key = resolve(part, entry)
        if (key !== undefined) add(key, !softClause)
        else if (reversedWords.test(part)) {
          const message = `"${part}" names work that comes later, so it was not read as a dependency.`
          warn({
            rule: "dependency_skipped",
            message,
            repair: "State the dependency on the later item.",
            line: entry.line
          })
        } else {
          const required = !softClause && !optionalWords.test(part)
          const names = expandRange(part, entry) ?? keysInProse(part, entry)
          const isProse = entry.remarked && names[0] === part
          for (const named of isProse ? mistypedKeys(part) : names) add(named, required)
        }
      }
    }
    return Array.from(found, ([key, required]) => ({ key, required }))
  }
}
