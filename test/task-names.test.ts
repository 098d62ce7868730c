// How a task without an ID is named and found.
import { expect, it } from "vitest"
import { folderWith } from "./support/project.ts"

const listOf = async (files) => {
  const project = folderWith(files)
  await project.json("init", "--accept", "--allow-writes")
  return project
}
const shortKeyIn = (text) => /md-\w{8}/.exec(text)[0]

it("is named once where its title is its key", async () => {
  const features = [{ name: "Note archiving", description: "Hide old notes", passes: false }]
  const project = await listOf({ "feature_list.json": JSON.stringify(features) })
  for (const command of [["ready"], ["start"], ["work", "show", "Note"], ["report"]])
    expect(await project.text(...command)).not.toMatch(/Note archiving[ :,]+Note arch/)
})

it("is found by its short key, although another title cites that", async () => {
  const project = await listOf({ "TODO.md": "- [ ] Add tax\n" })
  const key = shortKeyIn(await project.text("ready"))
  project.write("TODO.md", `- [ ] Add tax\n- [ ] Document what ${key} does\n`)
  expect((await project.json("work", "show", key)).work.title).toBe("Add tax")
})

it("is told from its namesakes by the task that it is part of", async () => {
  const project = await listOf({ "TODO.md": "- [ ] Format\n  - [ ] till.js\n- [ ] Document\n  - [ ] till.js\n" })
  expect((await project.refusal("start", "till.js")).message).toMatch(/till\.js, in Format.*till\.js, in Document/)
})

it("is announced under its new key when a dependent gives it an ID", async () => {
  const project = await listOf({ "TODO.md": "- [ ] Add tax\n" })
  const key = shortKeyIn(await project.text("ready"))
  const [, renamed] = new RegExp(`${key} is now called (\\S+)\\.`).exec(
    await project.text("add", "Print", "--after", key)
  )
  expect((await project.json("work", "show", renamed)).work.title).toBe("Add tax")
})
