import { expect, it } from "vitest"
import { fakeSupervisor } from "../../src/layers/Test.ts"
import { ledgerOf, orchard, projectWith } from "../support/project.ts"

it("an item still starts after 300 saves, with the next action and every open loop", async () => {
  const project = await orchard()
  await project.json("start")
  for (let step = 1; step <= 300; step++) {
    const loop = step % 10 === 0 ? ["--open-loop", `Loop ${step}`] : []
    await project.text(
      "save",
      "--did",
      `Step ${step} ${"of the work ".repeat(20)}`,
      "--next",
      `Go to ${step + 1}`,
      ...loop
    )
  }
  const { rendered_context: text, token_estimate } = (await project.json("start")).context.work_context
  expect(text).toContain("Next action: Go to 301")
  for (let loop = 1; loop <= 30; loop++) expect(text).toContain(`${loop}. Loop ${loop * 10}\n`)
  expect(text).toMatch(/newest first\n- Step 300 .*\n- Step 299 /)
  expect(text).toContain("Left out for space: 280 finished steps.")
  expect(token_estimate).toBeLessThanOrEqual(5000)
})

it("an item with 100 recorded runs still starts, with each of them on a line", async () => {
  const files = { "work-ledger.yaml": ledgerOf({ id: "A" }, { id: "B" }), "RULES.md": "# Be kind\n\nAlways.\n" }
  const project = (await projectWith(files)).with({ edges: { supervisor: fakeSupervisor() } })
  await project.json("start")
  for (let run = 0; run < 100; run++)
    await project.text("execution", "run", "--key", `run-${run}`, "--purpose", "Try again", "--wait", "--", "make")
  expect((await project.text("start")).match(/^- run-\d+ succeeded: Try again \(make\)$/gm)).toHaveLength(100)
})
