// The commands of the README and the guides. Those that install are run by test/install, and those for a server by test/team.
import { spawnSync } from "node:child_process"
import { join } from "node:path"
import { expect, it } from "vitest"
import { markdownIn, readerOf, shop } from "../support/guides.ts"
import { stepsIn } from "../support/manual.ts"
import { repository } from "../support/project.ts"

const addTax = (project) => project.edit("total.js", "=> cents", "=> Math.round(cents * 1.07)")
const deleteTest = (project) =>
  project.edit("total.test.js", 'test("an empty basket is free", () => assert.equal(total(0), 0))', "")
const writePlan = (project) => project.write("plan.md", markdownIn("docs/planning.md"))

/** `then` is what the page's reader or agent does to the files, after the first command that starts so. */
const guides = {
  "README.md": { then: { "awr save": addTax } },
  "docs/one-agent.md": { then: { "awr save": addTax } },
  "docs/planning.md": { isSetUp: true, then: { "awr add": writePlan } },
  "docs/proof.md": { isSetUp: true, then: { "awr start": deleteTest } },
  "docs/landing.md": { isSetUp: true, then: { "awr start": addTax } }
}

it.each(Object.entries(guides))("%s works as it is shown", { timeout: 300_000 }, (page, { isSetUp, then }) => {
  const project = shop()
  const run = readerOf(project)
  if (isSetUp) run({ command: "awr setup --yes && git add -A && git commit -m Setup" })
  const steps = stepsIn(page).filter(({ command }) => !command.startsWith("npm "))
  const edits = new Map(
    Object.entries(then).map(([start, edit]) => [steps.find(({ command }) => command.startsWith(start)), edit])
  )
  expect(edits.has(undefined)).toBe(false)
  for (const step of steps) {
    run(step)
    edits.get(step)?.(project)
  }
})

it("the demo completes a task", () => {
  const { status, stdout } = spawnSync(process.execPath, [join(repository, "scripts/demo.mjs")], { encoding: "utf8" })
  expect([status, stdout]).toEqual([0, expect.stringContaining("CART-2 is completed, verified by: node check.js")])
})
