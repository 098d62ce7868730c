import { toString } from "mdast-util-to-string"
import remarkGfm from "remark-gfm"
import remarkParse from "remark-parse"
import { unified } from "unified"
import { describe, expect, it } from "vitest"
import { markdownCode, markdownText } from "../src/services/domain/text/markdown.ts"
import { screenedEndOf } from "../src/services/domain/text/output.ts"
import { lengthOfTime, timeOfDate } from "../src/services/domain/text/time.ts"

const typesIn = (node) => [node.type, ...(node.children ?? []).flatMap(typesIn)]
const parse = (markdown) => unified().use(remarkParse).use(remarkGfm).parse(markdown)

describe("users' text in Markdown", () => {
  const hostile = [
    "# Heading",
    "1. one",
    "- [x] ticked",
    "> quote",
    "---",
    "```js",
    "<img src=x onerror=alert(1)> <!-- hidden",
    "![a](https://example.test/a.png) [b](c) [^1]",
    "*a* __b__ ~~c~~ `d|` x`y`z $e$ &amp; a|b \\",
    "www.example.test and bob@example.test",
    "`@a`` #1 ` x"
  ]
  it.each(hostile)("stays text: %s", (text) => {
    const tree = parse(markdownText(text))
    expect(toString(tree)).toBe(text)
    expect(typesIn(tree).filter((type) => !["root", "paragraph", "text", "inlineCode"].includes(type))).toEqual([])
    expect(parse(markdownCode(text)).children[0].children).toMatchObject([{ type: "inlineCode", value: text }])
  })

  it("keeps the user's code spans", () => {
    expect(markdownText("Give `__str__` to *all*, in `a<b>`.")).toBe("Give `__str__` to \\*all\\*, in `a<b>`.")
  })

  it("mentions nobody, closes no issue and keeps to its line", () => {
    expect(markdownText("Fixes #12 for @ann\n\n## Checks")).toBe("Fixes `#12` for `@ann` \\#\\# Checks")
  })
})

it("reads a date as local unless it has a zone, and refuses a day that does not exist", () => {
  expect(timeOfDate("2025-03-01")).toBe(new Date(2025, 2, 1).getTime())
  expect(timeOfDate("2025-03-01 18:30")).toBe(new Date(2025, 2, 1, 18, 30).getTime())
  expect(timeOfDate("2025-03-01T23:30:00-05:00")).toBe(Date.UTC(2025, 2, 2, 4, 30))
  expect(["2025-02-31", "2025-13-01", "12", "main"].map(timeOfDate)).toEqual(Array(4).fill(undefined))
})

it("words a length of time", () => {
  expect([400, 59_600, 12 * 60_000, 3_599_000, 65 * 60_000].map(lengthOfTime)).toEqual([
    "0s",
    "1m",
    "12m",
    "1h00m",
    "1h05m"
  ])
})

it("leaves credentials and doubtful lines out of the end of a log", () => {
  const value = ["Zq81", "kfmw", "02Lx"].join("")
  const log = `first\nDB_PASSWORD=${value}\nUsing postgres://shop:${value}@db.bakery.test/shop\nExpected 214`
  expect(screenedEndOf(log, { lines: 3, characters: 200 }).split("\n")).toEqual([
    "[withheld: this line may hold a secret]",
    "Using postgres://[withheld]@db.bakery.test/shop",
    "Expected 214"
  ])
})
