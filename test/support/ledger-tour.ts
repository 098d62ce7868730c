// Every command that writes a ledger, in each format. What counts is what a project without the journal then reads.
import * as Effect from "effect/Effect"
import { execFileSync } from "node:child_process"
import { cpSync } from "node:fs"
import { describe, expect, it } from "vitest"
import { SourceIndex } from "../../src/services/SourceIndex.ts"
import { ledgerFormats, projectIn, writableProject } from "./ledger-formats.ts"
import { folderWith } from "./project.ts"

export const plan = `
- [ ] Build shed
  - [ ] Pour floor
    Acceptance: It is level
  - [ ] Raise walls (depends on Pour floor)
    - Acceptance: They stand
- [ ] Paint shed (depends on Build shed, Dig beds)
`
const planned = {
  "Build shed": { status: "planned" },
  "Pour floor": { parent: "Build shed", acceptance: ["It is level"], after: [] },
  "Raise walls": { parent: "Build shed", acceptance: ["They stand"], after: ["Pour floor"] },
  "Paint shed": { parent: null, after: ["Build shed", "Dig beds"] }
}

/** What a fresh clone reads, by title. */
const readAfresh = async (project, { ledger }) => {
  const clone = folderWith()
  cpSync(project.root, clone.root, { recursive: true, filter: (path) => !path.endsWith(".awr") })
  await clone.json("init", "--accept", "--ledger", ledger)
  const work = await clone.use(Effect.flatMap(SourceIndex, (index) => index.work({})))
  const titleOf = (key) => work.find(({ external_key }) => external_key === key)?.title ?? key
  const entries = work.map((item) => [
    item.title,
    {
      ...item,
      status: item.status === "ready" ? "planned" : item.status,
      parent: item.parent && titleOf(item.parent),
      after: item.depends_on.map(({ key }) => titleOf(key)).sort()
    }
  ])
  expect(new Set(entries.map(([title]) => title)).size).toBe(entries.length)
  return Object.fromEntries(entries)
}

export const finish = async (project) => {
  project.write("a.js", "one")
  await project.json("verify", "--source", "a.js", "--", "true")
  return project.json("done", "--check", "1=Seen")
}

/** Does what a refusal's hint says, as a person would. */
const follow = (project, hint) => {
  const [, script] = /^Run this yourself:\n(.*)/s.exec(hint) ?? []
  if (script) return execFileSync("sh", ["-ec", script], { cwd: project.root, env: project.env })
  for (const step of hint.split(/\n(?=Save this yourself as |Put this in place of |Add this yourself, )/)) {
    const [order, ...added] = step.split("\n")
    const [, file] = /^Save this yourself as (.*):$/.exec(order) ?? []
    if (file) project.write(file, `${added.join("\n")}\n`)
    else {
      const [, removed = 0, path, line] = /(?:of (\d+) lines? at|after) (.*):(\d+):$/.exec(order)
      const lines = project.read(path).split("\n")
      project.write(path, lines.toSpliced(removed ? line - 1 : line, Number(removed), ...added).join("\n"))
    }
  }
}

export const describeLedgerTour = (names = Object.keys(ledgerFormats)) =>
  describe.each(names)("a ledger as %s", (name) => {
    const format = ledgerFormats[name]
    const { P1 = "P1", lacks = [] } = format

    it("follows the work once writes are allowed", async () => {
      const project = await projectIn(format)
      const statusOf = async (title) => (await readAfresh(project, format))[title].status
      await project.json("start", "Dig beds")
      expect((await finish(project)).ledger_note).toContain("awr init --allow-writes --accept")
      await project.json("init", "--allow-writes", "--accept")
      expect((await project.json("source", "sync")).items).toMatchObject([{ title: "Dig beds", problem: null }])
      expect(await statusOf("Dig beds")).toBe("planned")
      await project.json("source", "sync", "--accept")
      expect(await statusOf("Dig beds")).toBe("completed")

      await project.json("work", "reopen", "Dig beds")
      expect(await statusOf("Dig beds")).toBe("planned")
      await project.json("start", "Sow beans")
      expect(await statusOf("Sow beans")).toBe(format.marksProgress === false ? "planned" : "in_progress")
      await project.json("stop", "--blocked", "No rain")
      expect((await project.json("work", "show", "Sow beans")).work.status).toBe("blocked")
      await project.json("start", "Sow beans", "--redo")
      await finish(project)
      await project.json("start", "--new", "Water them")
      await finish(project)
      expect(await readAfresh(project, format)).toMatchObject({
        "Buy seeds": { status: "completed" },
        "Dig beds": { status: "planned" },
        "Sow beans": { status: "completed" },
        "Water them": { status: "completed" }
      })
      expect((await project.json("source", "sync")).items).toEqual([])
    })

    it("takes new work and edits, and a holder keeps the item that they touch", async () => {
      const project = await writableProject(format)
      const holder = project.as("ada")
      await holder.json("start", "Dig beds")
      await holder.json("save", "--did", "Half", "--next", "The other half")

      const given = (field, ...flags) => (lacks.includes(field) ? [] : flags)
      await project.json(
        ...["add", "Net them", "--criterion", "No gaps", "--criterion", "Birds stay out", "--after", "Dig beds"],
        ...["--parent", "Sow beans", "--priority", "P1", ...given("tags", "--tag", "outdoor")]
      )
      await project.with({ stdin: plan }).json("add", "--plan", "-")
      await project.json(
        "work",
        "create",
        "--title",
        "Weed",
        ...given("next_action", "--next-action", "Kneel"),
        "--accept"
      )
      await project.json(
        ...["work", "edit", "Weed", "--title", "Weed well", "--acceptance", "None left"],
        ...["--priority", "P1", "--depends-on", "Net them", "--accept"]
      )
      await project.json("work", "edit", "Net them", "--title", "Net the beans", "--accept")
      const work = await readAfresh(project, format)
      expect(Object.keys(work)).toHaveLength(9)
      expect(work).toMatchObject({
        ...planned,
        "Net the beans": {
          ...{ acceptance: ["No gaps", "Birds stay out"], after: ["Dig beds"], parent: "Sow beans" },
          ...{ priority: P1, tags: given("tags", "outdoor") }
        },
        "Weed well": {
          ...{ acceptance: ["None left"], after: ["Net the beans"], priority: P1 },
          next_action: given("next_action", "Kneel")[0] ?? null
        }
      })

      for (const field of lacks) {
        const flag = `--${field.replace("_", "-").replace(/s$/, "")}`
        const refusal = await project.refusal("work", "create", "--title", "More", flag, "x", "--accept")
        expect(refusal.message).toContain(`cannot hold the ${field}`)
      }
      expect((await project.as("bob").refusal("start", "Dig beds")).details.holder).toBe("ada")
      expect(await holder.text("start")).toContain("The other half")
    })

    it("prints a plan that reads back the same, while it may not be written", async () => {
      const project = await projectIn(format)
      const { message, hint } = await project.with({ stdin: plan }).refusal("add", "--plan", "-")
      expect(message).toContain("awr init --allow-writes --accept")
      for (const [path, text] of Object.entries(format.files)) expect(project.read(path)).toBe(text)
      follow(project, hint)
      const work = await readAfresh(project, format)
      expect(Object.keys(work)).toHaveLength(7)
      expect(work).toMatchObject(planned)
    })
  })
