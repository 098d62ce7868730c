import * as FastCheck from "effect/FastCheck"
import { describe, expect, it } from "vitest"
import { parsePiece, readBlocks } from "../../src/layers/formats/markdown/syntax/pieces.ts"
import { runLength } from "../support/length.ts"

const piecesOf = (lines: ReadonlyArray<string>) => {
  const texts: Array<string> = []
  const record = (text: string) => {
    texts.push(text)
    return parsePiece(text)
  }
  return { blocks: [...readBlocks(lines, 500, record)], texts }
}
const repeat = (line: (at: number) => string) => Array.from({ length: 400 }, (_, at) => line(at))
const rows = ["| id | title |", "|---|---|", ...repeat((at) => `| W-${at} | Plant row ${at * 37} |`)]

describe("parsing in pieces", () => {
  it("gives the blocks of a whole parse, wherever it cuts", () => {
    const line = FastCheck.constantFrom(
      ...["", "", "text", "  more", "    code", "# Heading", "===", "---", "```", "  ```", "> quote", "> - [ ] quoted"],
      ...["- [ ] a", "  - [x] b", "    - [~] c", "\t- [ ] d", "2. [ ] e", "- - f", "-", "<!--", "-->", "<span>"],
      ...["| a | b |\n|---|---|", "| 1 | 2 |", "a | b", "[a]: b", "[a]"]
    )
    const sameAsWhole = FastCheck.property(FastCheck.array(line, { minLength: 6, maxLength: 16 }), (parts) => {
      const lines = parts.join("\n").split("\n")
      expect([...readBlocks(lines, 1)]).toEqual(parsePiece(lines.join("\n")).blocks)
    })
    FastCheck.assert(sameAsWhole, { numRuns: runLength({ short: 60, long: 300 }), seed: 1 })
  }, 60_000)

  it.each([
    ["a table", rows],
    ["a checklist", repeat((at) => `- [ ] Plant row ${at}`)],
    ["the children of one item", ["- [ ] All", ...repeat((at) => `  ${at + 1}. [ ] Plant row ${at}`)]],
    ["headings", repeat((at) => `## Row ${at}`)]
  ])("keeps the pieces of %s small", (_, lines) => {
    const { blocks, texts } = piecesOf(lines)
    expect(Math.max(...texts.map((text) => text.length))).toBeLessThan(1100)
    expect(texts.join("").length).toBeLessThan(lines.join("\n").length * 1.2)
    expect(blocks).toEqual(parsePiece(lines.join("\n")).blocks)
  })

  it("leaves distant pieces unchanged when a row is inserted", () => {
    const before = new Set(piecesOf(rows).texts)
    const after = piecesOf(rows.toSpliced(10, 0, "| W-new | Late addition |")).texts
    expect(after.filter((text) => !before.has(text)).length).toBeLessThan(after.length / 3)
  })
})
