import * as Either from "effect/Either"
import { expect, it } from "vitest"
import { parsePiece } from "../../src/layers/formats/markdown/syntax/pieces.ts"
import { markdownPatcher } from "../../src/layers/formats/markdown/patch/patch.ts"
import { workIn } from "./markdown-patching.ts"

const tableOf = (statusOf: (at: number) => string, end = "\n") =>
  [
    "| ID   | Task    | Status   |",
    "|------|---------|----------|",
    ...Array.from({ length: 110 }, (_, at) => `| W${100 + at} | Do 梨${at + 100}| ${statusOf(at).padEnd(8)} |`),
    ""
  ].join(end)

it.each([
  ["the table's one word", tableOf((at) => (at === 70 ? "Shipped" : "todo")), true],
  ["CRLF", tableOf((at) => (at < 5 ? "✅" : "todo"), "\r\n"), true],
  ["the commoner of two words", tableOf((at) => (at === 1 ? "closed" : at > 60 && at < 70 ? "done" : "todo")), false],
  ["no word yet", tableOf(() => "TODO"), false]
])("a tick in a long table is the same from an excerpt as from the whole: %s", (_, text, isAbridged) => {
  const work = workIn(text)[105]
  let piecesRead = 0
  const cached = () => (piece: string) => (piecesRead++, parsePiece(piece))
  const tick = (item?) =>
    Either.getOrThrow(
      markdownPatcher(
        {
          path: "TODO.md",
          files: [{ path: "TODO.md", domain: "ledger", text, options: {}, cached }],
          options: {},
          now: 0,
          item
        },
        { _tag: "Update", key: work.external_key, changes: { status: "completed" } }
      )
    )
  const patched = tick({ ...work, line: work.place.start_line })
  expect(piecesRead === 0).toBe(isAbridged)
  expect(patched).toEqual(tick())
  expect(workIn(patched.files[0].text)[105].status).toBe("completed")
})
