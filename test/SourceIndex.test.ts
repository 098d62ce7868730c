import * as Effect from "effect/Effect"
import { rmSync, statSync, symlinkSync, utimesSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { takeSnapshot } from "../src/programs/core/project/snapshot.ts"
import { folderWith, keysOf, ledgerOf, orchard, projectOf, projectWith } from "./support/project.ts"

const manifest = (...sources) =>
  `[project]\nname = "p"\ncontext_profile = "minimal"\n${sources.map((lines) => `\n[[sources]]\n${lines}\n`).join("")}`
const ledgerAt = (path) => `domain = "ledger"\nrole = "primary"\npath = "${path}"\nadapter = "yaml-ledger-v1"`

describe("freshness", () => {
  it("sees an edit that keeps the file's size and mtime", async () => {
    const project = await projectOf({ id: "A", title: "Apples" })
    const path = join(project.root, "work-ledger.yaml")
    const { atime, mtime } = statSync(path)
    project.edit("work-ledger.yaml", "Apples", "Grapes")
    utimesSync(path, atime, mtime)
    expect((await project.json("work", "show", "A")).work.title).toBe("Grapes")
  })

  it("counts an edit in the project's, the source's and the item's revision, and nothing else", async () => {
    const project = await projectOf({ id: "A" }, { id: "B" })
    const before = await project.json("work", "list")
    expect((await project.json("source", "reindex", "--force")).project_revision).toBe(before.project_revision)

    project.edit("work-ledger.yaml", "title: Do A", "title: Redo A\n    owner: me")
    expect((await project.json("source", "scan")).changed_total).toBe(1)
    expect((await project.json("work", "list", "--cached")).items[0].title).toBe("Do A")
    const after = await project.json("work", "list")
    expect(after.project_revision).toBe(before.project_revision + 1)
    expect(after.items.map(({ id, revision }) => [id, revision])).toEqual([
      [before.items[0].id, 2],
      [before.items[1].id, 1]
    ])
    expect(after.items[1].source_ref).toMatchObject({
      source_revision: 2,
      start_line: before.items[1].source_ref.start_line + 1
    })
  })

  it.each([
    ["deleted", (project) => rmSync(join(project.root, ".awr/index.db"))],
    ["garbage", (project) => project.write(".awr/index.db", "not a database".repeat(500))]
  ])("rebuilds an index that is %s, and nothing changes", async (_state, spoil) => {
    const project = await orchard()
    await project.json("start")
    const ask = () => Promise.all([project.read("work-ledger.yaml"), project.json("context", "compile")])
    const before = await ask()
    spoil(project)
    expect(await ask()).toEqual(before)
  })

  it("under the verifying Layer, calls an edited source stale instead of rereading it", async () => {
    const project = await projectOf({ id: "A" })
    const verify = () => project.use(Effect.either(takeSnapshot()), "source_verified_readonly")
    expect((await verify()).right.basis).toBe("source_verified_readonly")
    project.edit("work-ledger.yaml", "Do A", "Do more")
    expect((await verify()).left._tag).toBe("SourceStale")
  })

  it("follows a folder of decisions and a changed manifest", async () => {
    const project = await orchard()
    project.write("docs/adr/0002-vat.md", "# Show VAT\n\nStatus: proposed\n")
    expect((await project.json("decision", "list")).items.map(({ status }) => status)).toEqual(["accepted", "proposed"])
    project.write(".awr/project.toml", manifest(ledgerAt("work-ledger.yaml")))
    expect((await project.json("decision", "list")).total).toBe(0)
    expect((await project.json("search", "cents")).total).toBe(0)
  })
})

describe("a source that cannot be read", () => {
  it.each([
    ["a bad value", (text) => text.replace('["A"]', "[@x]"), 15],
    [
      "conflict markers",
      (text) => text.replace("  - id: B", "<<<<<<< HEAD\n  - id: B\n=======\n  - id: C\n>>>>>>> other"),
      10
    ],
    ["another encoding", (text) => Buffer.from(`\uFEFF${text}`, "utf16le"), null]
  ])("with %s names its place, keeps the old facts and authorizes nothing", async (_fault, spoil, line) => {
    const project = await projectOf(
      { id: "A", status: "completed" },
      { id: "B", next_action: undefined, depends_on: ["A"] }
    )
    const good = project.read("work-ledger.yaml")
    project.write("work-ledger.yaml", spoil(good))
    const spoiled = project.read("work-ledger.yaml")

    const { code, out, error } = await project.run("ready", "--json")
    expect([code, out.ok, out.ready_total, out.organization.state]).toEqual([1, false, 0, "source_unreadable"])
    expect(keysOf(out.blocked_sample)).toEqual(["B"])
    expect(error).toMatchObject({
      code: "InvalidInput",
      details: { location: { locator: "project://work-ledger.yaml", line } }
    })
    expect(error.details.repair).not.toBe("")
    expect((await project.refusal("start", "B")).details.location.line).toBe(line)
    expect(project.read("work-ledger.yaml")).toBe(spoiled)

    project.write("work-ledger.yaml", good)
    expect((await project.json("ready")).ready_total).toBe(1)
  })

  it("leaves only a gap when it is supporting prose", async () => {
    const project = await projectWith({ "work-ledger.yaml": ledgerOf({ id: "A" }), "README.md": "# Hello\n" })
    rmSync(join(project.root, "README.md"))
    expect(await project.text("start")).toContain("## Gaps\n- README.md: The plan source does not exist.")
  })

  it("is refused when it lies outside the project, by path or by symlink", async () => {
    const outside = folderWith({ "ledger.yaml": ledgerOf({ id: "A" }) })
    const project = folderWith({ ".awr/project.toml": manifest(ledgerAt("link.yaml")) })
    symlinkSync(join(outside.root, "ledger.yaml"), join(project.root, "link.yaml"))
    expect((await project.refusal("ready")).message).toContain("outside the project")
    project.edit(".awr/project.toml", "[project]", `[project]\nauthorized_roots = ["${outside.root}"]`)
    expect((await project.json("ready")).ready_total).toBe(1)
  })

  it("includes a ledger that repeats another's key", async () => {
    const project = folderWith({
      ".awr/project.toml": manifest(ledgerAt("a.yaml"), ledgerAt("b.yaml")),
      "a.yaml": ledgerOf({ id: "A" }),
      "b.yaml": "work_items:\n  - { id: A, status: ready }\n"
    })
    expect((await project.refusal("ready")).message).toBe("b.yaml:2: The key A is also used at a.yaml:4.")
    project.edit("a.yaml", "id: A", "id: C")
    expect(keysOf((await project.json("ready")).ready)).toEqual(["C", "A"])
  })
})

describe("the manifest", () => {
  it.each([
    ['name = "p"', 'name = "p"\ncolour = "red"', ":3: project.colour is unexpected"],
    ['name = "p"', "name = p", ":2: "],
    ['role = "primary"', 'role = "main"', ':7: sources.0.role must be "primary" or "supporting"'],
    ['domain = "ledger"', 'domain = "rules"', "yaml-ledger-v1 reads ledger, not rules"],
    ['path = "a.yaml"', "", "needs exactly one of path and locator"],
    ['-v1"', '-v1"\noptions = { status_map = { ready = "completed" } }', 'cannot redefine the canonical word "ready"']
  ])("with %s changed to %j is refused by line", async (from, to, words) => {
    const project = folderWith({ ".awr/project.toml": manifest(ledgerAt("a.yaml")).replace(from, to) })
    expect((await project.refusal("ready")).message).toContain(words)
  })

  it("reads the same with a BOM and CRLF, as does its ledger", async () => {
    const windows = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`
    const ledger = windows(ledgerOf({ id: "007" }))
    const project = folderWith({ ".awr/project.toml": windows(manifest(ledgerAt("a.yaml"))), "a.yaml": ledger })
    expect((await project.json("start")).work.external_key).toBe("007")
    expect(project.read("a.yaml")).toBe(ledger.replace("status: ready", "status: in_progress"))
  })
})
