import * as Either from "effect/Either"
import { describe, expect, it, onTestFinished, vi } from "vitest"
import { splitHeading } from "../src/layers/formats/markdown/documents/sections.ts"
import { readBacklog } from "../src/layers/formats/backlog/read.ts"
import { readYamlLedger } from "../src/layers/formats/yaml/ledger.ts"
import { table } from "../src/services/domain/text/layout.ts"
import { describeFuzz } from "./support/fuzz.ts"

describeFuzz({ seed: 1, texts: 10, commands: 2, stretch: 100 })

describe("what fuzzing found", () => {
  const workIn = (read, path, text) => Either.getOrThrow(read({ path, text, domain: "ledger", options: {} })).work

  it("a list as a key in front matter prints no warning among the JSON", () => {
    const warning = vi.spyOn(process, "emitWarning")
    onTestFinished(() => warning.mockRestore())
    const text = "---\nid: task-1\ntitle: One\n[a]: b\n---\n"
    expect(workIn(readBacklog, "backlog/tasks/task-1 - One.md", text)).toMatchObject([{ title: "One" }])
    expect(warning).not.toHaveBeenCalled()
  })

  it("half a million spaces in a row are read and shown", () => {
    const text = `a${" ".repeat(500_000)}b`
    const [{ depends_on }] = workIn(readYamlLedger, "work.yaml", `tasks:\n- id: A\n  depends_on: ${text} , c\n`)
    expect(depends_on.map(({ key }) => key.length)).toEqual([text.length, 1])
    expect(splitHeading({ text, source: text }).title).toBe("a b")
    expect(table([[text, "c \n d"]], "")[0].slice(-6)).toBe("b  c d")
  })
})
