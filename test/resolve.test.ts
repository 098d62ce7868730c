// test/long/resolve.suite.ts has each format and each way into a conflict.
import { expect, it } from "vitest"
import { accept, inConflict, list, ticks } from "./support/conflicts.ts"
import { formats } from "./support/merge-ledgers.ts"

it("leads from the fault of a ledger that is only read to a finished merge", async () => {
  const project = inConflict({ ...formats.checklist, writable: false }, ticks)
  const marked = project.read("TODO.md")
  expect((await project.refusal("status")).hint).toContain("awr source resolve --accept")
  expect(await project.text("source", "resolve")).toContain("Next: awr init --allow-writes --accept && awr source")
  expect((await project.refusal(...accept)).hint).toContain("awr init --allow-writes --accept")
  await project.json("init", "--allow-writes", "--accept")
  expect(await project.json("source", "resolve")).toMatchObject({ ok: true, applied: false })
  expect(project.read("TODO.md")).toBe(marked)

  expect(await project.text(...accept)).toContain("Next: git add -- TODO.md")
  expect(project.git("ls-files", "--unmerged")).toContain("TODO.md")
  expect((await project.json("work", "list", "--status", "completed")).items).toHaveLength(2)
  expect((await project.json(...accept)).files).toMatchObject([{ outcome: "unmarked" }])
  project.git("add", "TODO.md")
  expect(await project.text(...accept)).toContain("No ledger has a merge conflict.")
})

it("leaves only the disputed value between markers, however often it runs", async () => {
  const project = inConflict(formats.checklist, [
    list(" Paint", " Feed", " Dig"),
    list("xPaint", " Feed cats", " Dig"),
    list(" Paint", " Feed dogs", "xDig")
  ])
  for (let run = 0; run < 2; run++) {
    const { code, stdout, stderr } = await project.run(...accept)
    expect(code).toBe(1)
    expect(stdout).toContain('TODO.md:2: title of "Feed"')
    expect(stderr).toContain("git add -- TODO.md")
    expect(project.read("TODO.md")).toBe(
      `${list("xPaint")}<<<<<<< HEAD | title of "Feed"\n${list(" Feed cats")}=======\n${list(" Feed dogs")}>>>>>>> other\n${list("xDig")}`
    )
  }
})

it("keeps what a person has edited since, inside the markers and outside", async () => {
  const project = inConflict(formats.checklist, ticks)
  project.edit("TODO.md", "[x] Paint", "[x] Paint twice")
  project.write("TODO.md", project.read("TODO.md") + list(" Dig"))
  await project.json(...accept)
  expect(project.read("TODO.md")).toBe(list("xPaint twice", "xFeed", " Dig"))
})
