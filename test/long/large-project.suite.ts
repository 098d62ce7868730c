import { countTokens } from "gpt-tokenizer/encoding/o200k_base"
import { expect, it } from "vitest"
import { folderWith } from "../support/project.ts"

it("at 15,000 items, a packet omits none of 20 milestones in 1,500 words, and default lists stay under 2,000 tokens", async () => {
  const milestones = Array.from(
    { length: 20 },
    (_, at) => `  - { id: M${at}, title: Milestone number ${at}, acceptance: [Its users can do the next thing] }\n`
  )
  const items = Array.from({ length: 15_000 }, (_, at) => {
    const needs = at >= 750 && at % 750 === 0 ? `, depends_on: [W${at - 1}]` : ""
    return `  - { id: W${at}, status: ${at < 2000 ? "done" : "ready"}, milestone: M${Math.floor(at / 750)}${needs} }\n`
  })
  const project = folderWith({
    ".awr/project.toml":
      '[project]\nname = "big"\n[[sources]]\ndomain = "ledger"\nrole = "primary"\npath = "work.yaml"\nadapter = "yaml-ledger-v1"\n',
    "work.yaml": `milestones:\n${milestones.join("")}work_items:\n${items.join("")}`
  })
  const { packet } = await project.json("handoff", "export")
  expect(packet.match(/^\| M\d+ .*? \| (DONE|ACTIVE|DEFERRED)/gm).map((row) => row.split(" ").at(-1))).toEqual([
    "DONE",
    "DONE",
    "ACTIVE",
    ...Array(17).fill("DEFERRED")
  ])
  expect(packet).toContain("| DEFERRED | M18 | 0/750")
  expect(packet.split(/\s+/).length).toBeLessThanOrEqual(1500)

  for (const list of ["status", "ready", "work list", "work graph", "search W1", "intake inspect", "event history"]) {
    expect([list, countTokens(await project.text(...list.split(" "))) < 2000]).toEqual([list, true])
  }
  expect(await project.text("work", "list")).toMatch(/^25 of 15000 work items[^]*--cursor 25/)
})
