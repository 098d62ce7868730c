import { existsSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { folderWith, ledgerOf } from "./support/project.ts"

const ledgerPath = ".awr/intake/work-ledger.yaml"
const acceptDraft = ["init", "--from-draft", "draft.json", "--accept"]

const drafted = async (files, edit = (_draft) => {}) => {
  const project = folderWith(files)
  await project.json("init", "--write-draft", "draft.json")
  const draft = JSON.parse(project.read("draft.json"))
  edit(draft)
  project.write("draft.json", JSON.stringify(draft))
  return project
}

describe("a draft", () => {
  it("is accepted as it was edited, even from inside the project", async () => {
    const project = await drafted({}, (draft) => (draft.generated_files[ledgerPath] = ledgerOf({ id: "A" })))
    expect(existsSync(join(project.root, ".awr"))).toBe(false)
    expect((await project.json(...acceptDraft)).organization.executable_work).toEqual(["A"])
  })

  it("needs a new review once the project changes", async () => {
    const project = await drafted({ "notes.md": "old" })
    project.write("notes.md", "new")
    expect(await project.refusal(...acceptDraft)).toMatchObject({
      code: "SourceConflict",
      message: expect.stringContaining("notes.md")
    })
  })

  it.each(["README.md", ".awr/intake/../project.toml"])("may not generate %s", async (path) => {
    const project = await drafted({}, (draft) => (draft.generated_files[path] = "text"))
    expect((await project.refusal(...acceptDraft)).code).toBe("RuleViolation")
    expect(existsSync(join(project.root, ".awr"))).toBe(false)
  })

  it("settles rival rules once all but one are removed", async () => {
    const files = { "RULES.md": "# One\n", "docs/RULES.md": "# Two\n" }
    expect((await (await drafted(files)).refusal(...acceptDraft)).hint).toContain("manifest.sources")
    const settled = await drafted(files, ({ manifest }) => {
      manifest.sources = manifest.sources.filter(({ path }) => path !== "RULES.md")
    })
    expect((await settled.json(...acceptDraft)).state).toBe("initialized")
  })

  it("overwrites nothing, and is neither mixed with other flags nor taken from other JSON", async () => {
    const project = folderWith({ "draft.json": "{}" })
    expect((await project.refusal("init", "--write-draft", "draft.json")).code).toBe("SourceConflict")
    expect((await project.refusal(...acceptDraft, "--goal", "X")).message).toContain("cannot be combined")
    expect((await project.refusal(...acceptDraft)).message).toContain("not an intake draft")
    expect(project.read("draft.json")).toBe("{}")
  })
})

describe("the user's own manifest", () => {
  const manifest = [
    "# Ours",
    "[project]",
    'name = "Orchard"',
    "[[sources]]",
    'domain = "ledger"',
    'role = "primary"',
    'path = "jobs.yaml"',
    'adapter = "yaml-ledger-v1"',
    ""
  ].join("\n")
  const files = { "mine.toml": manifest, "jobs.yaml": ledgerOf({ id: "A", status: "frobbed" }) }

  it("gains a key and keeps everything else", async () => {
    const project = folderWith(files)
    expect((await project.json("init", "--manifest", "mine.toml", "--accept")).created).toEqual([".awr/project.toml"])
    const written = project.read(".awr/project.toml")
    expect(written).toMatch(/external_key = "\w{26}"/)
    expect(written.replace(/external_key.*\n/, "")).toBe(manifest)
  })

  it("takes the mapping flags", async () => {
    const project = folderWith(files)
    await project.json("init", "--manifest", "mine.toml", "--status-map", "frobbed=ready", "--accept")
    expect((await project.json("work", "list")).items).toMatchObject([{ status: "ready", raw_status: "frobbed" }])
  })

  it("is refused by line when it is wrong", async () => {
    const project = folderWith({ ...files, "mine.toml": manifest.replace('"primary"', '"chief"') })
    expect((await project.refusal("init", "--manifest", "mine.toml", "--accept")).message).toContain("mine.toml:6")
  })
})
