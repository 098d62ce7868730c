// Text that looks like work but is not read as work, so that nothing vanishes silently.
import type { Diagnostic } from "../../../services/domain/sources/facts.ts"
import { readStatus } from "../../../services/domain/sources/vocabulary.ts"
import type { Block } from "./syntax/blocks.ts"
import { nameOf } from "./syntax/text.ts"

export const isLegendName = (text: string) =>
  text.length < 40 &&
  /^(?:(?:task |status |progress )?legend|(?:task )?status (?:key|markers|definitions|values|meanings)|图例|状态(?:说明|定义|图例))$/.test(
    nameOf(text)
  )

const checkbox = /^[\s>#]*(?:(?:[-*+]|\d+[.)])\s*)?\[[ xX~-]\]\s*[^\s(:]/
const tableRow = /^\s*\|.*\|.*\|/

const hidingPlaces = {
  code: ["is in a code block", "If it is work, close the code fence above it or reduce its indentation."],
  html: ["is in an HTML block or comment", "If it is work, put a blank line after the HTML above it."],
  yaml: ["is in the front matter", "If it is work, remove the --- that opens the file."],
  heading: ["is in a heading", 'If it is work, write it as a list item: "- [ ] Title".'],
  paragraph: [
    "is in no list or table",
    'Start an item with "- [ ] ". Keep rows under a header and its |---| line, without blank lines.'
  ]
} as const

/** Names the first line of a block that would be work if it stood elsewhere. */
export const hiddenWork = (block: Block): Diagnostic | undefined => {
  if (block.type === "row") return undefined
  const place = block.type === "item" ? "paragraph" : block.type
  const at = block.text
    .split("\n")
    .findIndex(
      (line) =>
        checkbox.test(line) ||
        ((place !== "code" || /status|状态/i.test(line)) && tableRow.test(line)) ||
        (place === "html" && /^\s*<table\b/i.test(line))
    )
  if (at < 0) return undefined
  const [where, repair] = hidingPlaces[place]
  const line = block.line + at + (place === "yaml" ? 1 : 0)
  return { rule: "work_skipped", message: `This looks like work but ${where}, so it was not read.`, repair, line }
}

export const isEmojiBullet = (block: Block) =>
  block.type === "item" && block.box === null && /^[✅☑✔☐⬜🚧]/u.test(block.text)

export const emojiBullets = (count: number, line: number): Diagnostic => ({
  rule: "work_skipped",
  message: `List items with an emoji but no checkbox were not read as work: ${count}, the first on this line.`,
  repair: 'If they are work, start each with "- [ ]" or "- [x]".',
  line
})

export const skippedCheckbox = (reason: "has no title" | "is part of a legend", line: number): Diagnostic => ({
  rule: "work_skipped",
  message: `This checkbox ${reason}, so it was not read as work.`,
  repair: "If it is work, give it a title and list it with the other work.",
  line
})

/** As in `- [x] Done` or `- [~] = in progress`. */
export const explainsMark = (text: string) => readStatus(text.replace(/^\W*(?:task )?(?:is )?/i, "")) !== "unknown"
