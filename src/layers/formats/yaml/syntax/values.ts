// Reads a node as the type that a field takes, or says how to write it.
import { entriesOf, faultAt, isNull, type Node } from "./tree.ts"

const nameOf = ({ pointer }: Node) => pointer.split("/").findLast((step) => !/^\d+$/.test(step)) || "the list"

const describe = (node: Node) =>
  node.kind === "scalar" ? JSON.stringify(node.text?.slice(0, 60) ?? null) : `a ${node.kind}`

export const wrongType = (node: Node, expected: string, repair: string) =>
  faultAt(node, "wrong_type", `Expected ${expected} in ${nameOf(node)}, but YAML reads ${describe(node)} here.`, repair)

/** The text that was meant, where an unquoted colon made a map of it. */
export const sentenceOf = (node: Node) => {
  const [only, ...others] = entriesOf(node)
  if (node.kind !== "map" || only?.value.kind !== "scalar" || others.length > 0) return undefined
  return `${only.key}: ${only.value.text ?? ""}`.trimEnd()
}

const quotingRepair = (node: Node) => {
  const sentence = sentenceOf(node)
  if (sentence !== undefined) return `A colon before a space makes a map. Quote the text: ${JSON.stringify(sentence)}`
  return "Write one piece of text here, in double quotes if it holds a colon or starts with a bracket."
}

/** Blank text is unset. The line break that ends a block scalar is layout, not text. */
export const readText = (node: Node): string | null => {
  if (node.kind !== "scalar") throw wrongType(node, "text", quotingRepair(node))
  if (node.text === null || node.text.trim() === "") return null
  return node.style === "block" ? node.text.trimEnd() : node.text
}

export const readWord = (node: Node) => readText(node)?.trim() ?? null

/** The values of a list, or one value standing alone. */
export const membersOf = (node: Node): ReadonlyArray<Node> =>
  (node.kind === "list" ? Array.from(entriesOf(node), (entry) => entry.value) : [node]).filter(
    (value) => !isNull(value)
  )

export const readTexts = (node: Node) => membersOf(node).flatMap((member) => readText(member) ?? [])

export const readFlag = (node: Node): boolean | null => {
  const word = node.kind === "scalar" ? readWord(node) : ""
  if (word === null) return null
  if (/^(true|yes|on|false|no|off)$/i.test(word)) return /^(true|yes|on)$/i.test(word)
  throw wrongType(node, "true or false", `Write ${nameOf(node)}: true or ${nameOf(node)}: false.`)
}

export const readInteger = (node: Node): number | null => {
  const word = node.kind === "scalar" ? readWord(node) : ""
  if (word === null) return null
  if (/^[-+]?\d+$/.test(word) && Number.isSafeInteger(Number(word))) return Number(word)
  throw wrongType(node, "a whole number", `Write a whole number, as in ${nameOf(node)}: 5.`)
}

const readData = (node: Node): unknown => {
  if (node.kind === "list") return Array.from(entriesOf(node), (entry) => readData(entry.value))
  if (node.kind !== "scalar") return readRecord(node)
  if (node.style !== "plain" || node.text === null) return node.text
  if (node.text === "true" || node.text === "false") return node.text === "true"
  return Number.isFinite(Number(node.text)) && String(Number(node.text)) === node.text ? Number(node.text) : node.text
}

export const readRecord = (node: Node): Record<string, unknown> | null => {
  if (isNull(node)) return null
  if (node.kind !== "map") throw wrongType(node, "a map", "Write its fields as name: value lines, or remove it.")
  const fields = [...entriesOf(node)].filter(({ key }) => key !== "<<")
  return Object.fromEntries(fields.map(({ key, value }) => [key, readData(value)]))
}
