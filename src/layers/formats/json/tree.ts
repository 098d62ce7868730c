// Valid JSON as the tree that the YAML editor splices by. A JSON parser gets there many times sooner.
import { type Node as JsonNode, parseTree } from "jsonc-parser/lib/esm/main.js"
import { pointerStep } from "../adapter.ts"
import type { Entry, Node } from "../yaml/syntax/tree.ts"

/** Every value of the document, by its JSON Pointer. */
export const nodesByPointer = (text: string): ReadonlyMap<string, Node> => {
  const nodes = new Map<string, Node>()
  const convert = ({ type, offset, length, value, children = [] }: JsonNode, pointer: string): Node => {
    const placed = { start: offset, end: offset + length, pointer, marked: false, aliased: false, within: [] }
    const parts = children.map((child, index): Entry => {
      const [name, member = child] = type === "object" ? (child.children ?? []) : []
      const key = String(name?.value ?? index)
      const lead = (child.colonOffset ?? child.offset - 1) + 1
      return { key, start: child.offset, lead, value: convert(member, `${pointer}/${pointerStep(key)}`), merged: false }
    })
    const node: Node =
      type === "object" || type === "array"
        ? { ...placed, kind: type === "object" ? "map" : "list", flow: true, indent: 0, parts }
        : {
            ...placed,
            kind: "scalar",
            text: type === "null" ? null : String(value),
            style: type === "string" ? "double" : "plain"
          }
    nodes.set(pointer, node)
    return node
  }
  const root = parseTree(text)
  if (root) convert(root, "")
  return nodes
}
