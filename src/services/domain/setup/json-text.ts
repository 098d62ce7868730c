// Splices values into JSON text and out again. Every other byte stays, and a removal is the exact inverse of an append.
// The package's main file hides its imports from a bundler; this one does not.
import { getNodeValue, type Node, parseTree } from "jsonc-parser/lib/esm/main.js"
import { lineEndOf } from "./marked-block.ts"

export type Path = ReadonlyArray<string | number>

/** The space inside each list or object that was empty, by its path. These are the user's, and outlive AWR's entries. */
export type Hollows = Readonly<Record<string, string>>

const endOf = (node: Node) => node.offset + node.length
const splice = (text: string, from: number, to: number, put = "") => text.slice(0, from) + put + text.slice(to)
const insideOf = (text: string, node: Node) => text.slice(node.offset + 1, endOf(node) - 1)

// Of two equal keys the hosts read the last.
const childOf = (node: Node | undefined, step: string | number) =>
  typeof step === "number"
    ? node?.children?.[step]
    : node?.children?.findLast(({ children }) => children?.[0]?.value === step)?.children?.[1]

const nodeAt = (text: string, path: Path) => path.reduce(childOf, parseTree(text))

export const valueAt = (text: string, path: Path): unknown => {
  const node = nodeAt(text, path)
  return node && getNodeValue(node)
}

const indentAt = (text: string, offset: number) =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1))?.[0] ?? ""

const unitOf = (text: string) => /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  "

const printed = (text: string, value: unknown, indent: string) =>
  JSON.stringify(value, null, unitOf(text)).replaceAll("\n", lineEndOf(text) + indent)

const appendChild = (text: string, parent: Node, label: string, value: unknown) => {
  const last = parent.children?.at(-1)
  const outer = indentAt(text, parent.offset)
  const onOwnLine = last !== undefined && text.slice(parent.offset, last.offset).includes("\n")
  const indent = onOwnLine ? indentAt(text, last.offset) : outer + unitOf(text)
  const entry = lineEndOf(text) + indent + label + printed(text, value, indent)
  return last
    ? splice(text, endOf(last), endOf(last), `,${entry}`)
    : splice(text, parent.offset + 1, endOf(parent) - 1, entry + lineEndOf(text) + outer)
}

/** Replaces the value at `path`, or else adds it as the last of its parent, which is added too if need be. */
export const setAt = (text: string, path: Path, value: unknown): string => {
  const node = nodeAt(text, path)
  if (node) return splice(text, node.offset, endOf(node), printed(text, value, indentAt(text, node.offset)))
  const [step, above] = [path.at(-1), path.slice(0, -1)]
  if (step === undefined) return printed(text, value, "")
  const parent = nodeAt(text, above)
  if (!parent) return setAt(text, above, typeof step === "number" ? [value] : { [step]: value })
  return appendChild(text, parent, typeof step === "number" ? "" : `${JSON.stringify(step)}: `, value)
}

export const hollowsAt = (text: string, paths: ReadonlyArray<Path>): Hollows =>
  Object.fromEntries(
    paths.flatMap((path) => {
      const node = nodeAt(text, path)
      return node?.children?.length === 0 ? [[path.join("/"), insideOf(text, node)]] : []
    })
  )

/** Removes a value, and each parent that it leaves empty, up to the whole text. */
export const removeAt = (text: string, path: Path, hollows: Hollows): string => {
  if (path.length === 0) return ""
  const above = path.slice(0, -1)
  const parent = nodeAt(text, above)
  const value = childOf(parent, path.at(-1) ?? "")
  const siblings = parent?.children ?? []
  const entry = value?.parent?.type === "property" ? value.parent : value
  if (!parent || !entry) return text
  const at = siblings.indexOf(entry)
  const [before, after] = [siblings[at - 1], siblings[at + 1]]
  if (before) return splice(text, endOf(before), endOf(entry))
  if (after) return splice(text, entry.offset, after.offset)
  const inside = hollows[above.join("/")]
  return inside === undefined
    ? removeAt(text, above, hollows)
    : splice(text, parent.offset + 1, endOf(parent) - 1, inside)
}
