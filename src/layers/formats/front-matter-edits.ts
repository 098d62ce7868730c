// Reads and changes the front matter of a Markdown file by position. Texts end with a line break.
import * as Either from "effect/Either"
import { unverified } from "./patcher.ts"
import { makeEditor, writtenEntries } from "./yaml/patch/editor.ts"
import { yamlManner } from "./yaml/patch/habits.ts"
import { setFields } from "./yaml/patch/record.ts"
import { type Fields, type Manner, renderField, renderInline } from "./yaml/patch/render.ts"
import { withDocument } from "./yaml/syntax/document.ts"
import type { Node } from "./yaml/syntax/tree.ts"

const withFrontMatter = <A>(text: string, use: (root: Node, yaml: string, start: number) => A) => {
  const [, opening, yaml] = /^(---[ \t]*\r?\n)((?:[^\n]*\n)*?)---[ \t]*\r?\n/.exec(text) ?? []
  if (opening === undefined || yaml === undefined) return Either.left(unverified("the file has no front matter"))
  // `assignee: @ada` is common, although YAML reserves the sign. The stand-in keeps every offset.
  const parsable = yaml.replace(/(?<=[-:[,][ \t]*)@/g, "_")
  return withDocument(parsable, ({ root }) => use(root, yaml, opening.length), Infinity)
}

/** The keys and values of the front matter, in their order. None if there is no front matter. */
export const frontMatterOf = (text: string): ReadonlyMap<string, Node> =>
  new Map(Either.getOrElse(withFrontMatter(text, writtenEntries), () => []).map(({ key, value }) => [key, value]))

export const scalarText = (node: Node | undefined) => (node?.kind === "scalar" ? (node.text ?? undefined) : undefined)

/** `says` gives the value that an old member of a list stands for. */
export const setFrontMatter = (text: string, fields: Fields, says?: (name: string, member: string) => string) =>
  fields.length === 0
    ? Either.right(text)
    : withFrontMatter(text, (root, yaml, start) => {
        const editor = makeEditor(yaml)
        setFields(editor, root, fields, yamlManner(yaml, root, root, []), says)
        return text.slice(0, start) + editor.result() + text.slice(start + yaml.length)
      })

const plain: Manner = { flow: false, json: false, quotes: "plain", step: 2, listStep: 2 }

/** The lines of a new front matter. A field without a value is left out. */
export const renderFrontMatter = (fields: Fields): ReadonlyArray<string> => [
  "---",
  ...fields.flatMap(([name, value]) => {
    const needsQuotes = typeof value === "string" && renderInline(value, plain) !== value
    return value === undefined ? [] : renderField([name, value], needsQuotes ? { ...plain, quotes: "single" } : plain)
  }),
  "---"
]
