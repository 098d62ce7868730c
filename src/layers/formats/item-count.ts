import { limits } from "../../services/domain/limits.ts"

const count = (text: string, pattern: RegExp) => {
  let found = 0
  while (pattern.test(text)) found += 1
  return found
}

/** The records of a YAML list, or the keys of a map, at the depth of the first. Deeper ones belong to those. */
const yamlEntries = (text: string) => {
  const [, indent = "", dash] = /^( *)(-) +\{? *["\w]+:/m.exec(text) ?? /^( +)[^\s#-]/m.exec(text) ?? []
  return count(text, new RegExp(dash ? `^${indent}- +\\{? *["\\w]+:` : `^${indent}[^\\s#-]`, "gm"))
}

const roughCount = (path: string, text: string) => {
  if (/\.jsonl$/i.test(path)) return count(text, /^\{/gm)
  if (/\.json$/i.test(path)) return count(text, /"id"\s*:/g)
  if (/\.ya?ml$/i.test(path)) return yamlEntries(text)
  return count(text, /^[ \t]*(?:\||(?:[-*+]|\d+[.)]) +\[.\])/gm) - 2 * count(text, /^[ \t]*\|[ :]*-[-| :]*\r?$/gm)
}

/** Parsing that many items would take minutes, so a ledger's lines are counted first. */
export const isOverItemLimit = (path: string, text: string) =>
  text.length > limits.workItems && roughCount(path, text) > limits.workItems
