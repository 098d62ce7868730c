import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { rmSync } from "node:fs"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { describe, expect, it } from "vitest"
import { FilesLive } from "../src/layers/files/Files.ts"
import { loadCatalog } from "../src/programs/runtime/catalog.ts"
import { Files } from "../src/services/Files.ts"
import { atRevision, ledgerOf, orchard, projectOf, projectWith, scripted, worktreeOf } from "./support/project.ts"

const ledger = "work-ledger.yaml"

/** The same project, with `around` wrapped round the step that swaps the ledger. */
const aroundReplace = (project, around) => {
  const files = Layer.effect(
    Files,
    Effect.map(Files, (live) => ({ ...live, replace: (...args) => around(live.replace(...args)) }))
  )
  return project.with({ edges: { files: Layer.provide(files, FilesLive) } })
}

const cancel = ["work", "cancel", "A", "--reason", "r"]

describe("a write to a ledger", () => {
  const written = [
    "# Our work",
    "defaults: &usual { owner: 'ops' }   # shared",
    "work_items:",
    "  - id: 007",
    "    <<: *usual",
    '    status:   "todo"  # was doing',
    "    x-colour: [red,  green]",
    ""
  ].join("\n")

  it.each([
    ["LF", "", "\n"],
    ["CRLF", "", "\r\n"],
    ["a BOM", "\uFEFF", "\n"],
    ["a BOM and CRLF", "\uFEFF", "\r\n"]
  ])(
    "with %s is a one-line diff that keeps comments, anchors, quotes and unknown keys",
    async (_variant, bom, ending) => {
      const text = bom + written.replaceAll("\n", ending)
      const project = await projectWith({ [ledger]: text }, "--status-map", "wip=in_progress")
      await project.json("start")
      expect(project.read(ledger)).toBe(text.replace('"todo"', '"wip"'))
    }
  )

  it("never overwrites an edit that someone made meanwhile", async () => {
    const project = await projectOf({ id: "A" })
    const theirs = project.read(ledger).replace("Do A", "Do it their way")
    const meddled = aroundReplace(project, (replace) =>
      Effect.zipRight(
        Effect.sync(() => project.write(ledger, theirs)),
        replace
      )
    )
    expect((await scripted(meddled).refusal(...cancel)).code).toBe("SourceConflict")
    expect(project.read(ledger)).toBe(theirs)
    expect((await project.json("proposal", "list")).items[0].status).toBe("conflict")
  })

  it.each([
    ["before", () => Effect.die("killed"), "failed"],
    ["after", (replace) => Effect.zipRight(replace, Effect.die("killed")), "applied"]
  ])(
    "cut off %s the file is swapped is settled by hash, and its retry takes effect once",
    async (_when, around, status) => {
      const project = await projectOf({ id: "A" })
      await aroundReplace(project, around).refusal(...cancel, "--request-key", "k", ...(await atRevision(project)))
      const [{ id, status: settled }] = (await project.json("proposal", "list")).items
      expect(settled).toBe(status)
      expect(
        (await scripted(project).json("proposal", "recover", id, "--actor", "a", "--reason", "r")).proposal.status
      ).toBe(status)
      expect((await scripted(project).json(...cancel, "--request-key", "k")).proposal.status).toBe("applied")
      expect((await project.json("work", "history", "A", "--event-type", "work.cancelled")).events).toHaveLength(1)
    }
  )

  it("that is unsettled in another checkout is not repeated, and names its proposal", async () => {
    const project = await projectOf({ id: "A" })
    const other = worktreeOf(project, "other")
    const keyed = [...cancel, "--request-key", "k"]
    await scripted(aroundReplace(project, () => Effect.die("killed"))).refusal(...keyed)
    const { code, details } = await scripted(other).refusal(...keyed)
    expect([code, details.write_outcome]).toEqual(["MutationIncomplete", "unknown"])
    expect((await project.json("proposal", "show", details.proposal_id)).proposal.status).toBe("failed")
  })

  it("is refused as SourceUnavailable when the file has gone", async () => {
    const project = await projectOf({ id: "A" })
    rmSync(join(project.root, ledger))
    expect(await scripted(project).refusal(...cancel)).toMatchObject({
      code: "SourceUnavailable",
      details: { rule: "source_missing", location: { locator: `project://${ledger}` } }
    })
  })

  it("is refused for a checklist, with an edit that would change something", async () => {
    const project = await projectWith({ "TODO.md": "- [ ] T1 One\n" })
    await project.json("start", "T1")
    const { code, hint } = await scripted(project).refusal(
      "work",
      "progress",
      "T1",
      "--reason",
      "r",
      "--next-action",
      "n"
    )
    expect([code, hint]).toEqual(["MutationUnsupported", expect.stringMatching(/:1: mark the item as in_progress$/)])
  })

  it("is refused as InvalidInput when its input is not JSON", async () => {
    const project = await projectOf({ id: "A" })
    project.write("new.json", "{title}")
    expect(await project.refusal("work", "create", "--input", "new.json", "--accept")).toMatchObject({
      code: "InvalidInput",
      details: { rule: "json_syntax", location: { locator: pathToFileURL(join(project.root, "new.json")).href } }
    })
  })

  it.each([["[@x]"], ["[]\n<<<<<<< HEAD\n=======\n>>>>>>> theirs"]])(
    "is refused while the file holds %j",
    async (fault) => {
      const project = await projectOf({ id: "A", tags: [] })
      project.edit(ledger, "[]", fault)
      const broken = project.read(ledger)
      for (const write of [
        ["work", "create", "--title", "New", "--accept"],
        ["start", "A"],
        [...cancel, ...(await atRevision(project))]
      ]) {
        expect((await project.refusal(...write)).message).toMatch(/^work-ledger\.yaml:1[01]: /)
      }
      expect(project.read(ledger)).toBe(broken)
    }
  )
})

it("no read changes a source, even with the index and the journal gone", async () => {
  const project = await orchard()
  const sources = () => [ledger, "RULES.md", "docs/adr/0001-money-in-cents.md", ".awr/project.toml"].map(project.read)
  const before = sources()
  const isRead =
    /^(status|ready|search|capabilities|context|source)| (list|show|inspect|history|graph|assess|check|export)$|^(work prepare|doctor)$/
  const reads = (await Effect.runPromise(loadCatalog)).filter(({ name }) => isRead.test(name))
  expect(reads.length).toBeGreaterThan(30)
  for (const { name, cli } of reads) {
    for (const name of ["index.db", "journal.db"]) rmSync(join(project.root, ".awr", name), { force: true })
    const words = cli.example.match(/"[^"]*"|\S+/g).slice(1)
    // An example may name a session or a run that an empty journal does not have.
    expect([name, (await project.run(...words)).code]).not.toEqual([name, 2])
    expect(sources()).toEqual(before)
  }
})

it("every BOM and line ending gives the same items, and a write keeps it", async () => {
  const todo = "# Plan\n\n- [x] T1 One\n- [ ] T2 Two\n  - Acceptance: Works\n"
  const table = "| ID | Task | Status |\n|-|-|-|\n| T3 | Three | todo |\n"
  const files = { [ledger]: ledgerOf({ id: "A" }), "TODO.md": `${todo}\n${table}` }
  const project = await projectWith(files, "--ledger", ledger, "--ledger", "TODO.md")
  const items = async () =>
    (await project.json("work", "list")).items.map(({ external_key, title, status }) => [external_key, title, status])
  const clean = await items()
  expect(clean).toHaveLength(4)
  for (const bom of ["", "\uFEFF"]) {
    for (const end of ["\n", "\r\n", "\r"]) {
      const saved = (text) => bom + (bom ? text : text.trimEnd()).replaceAll("\n", end)
      for (const [path, text] of Object.entries(files)) project.write(path, saved(text))
      expect(await items()).toEqual(clean)
      await project.json("work", "edit", "A", "--summary", "New", "--accept")
      expect(project.read(ledger).replace(`${end}    summary: New`, "")).toBe(saved(files[ledger]))
    }
  }
})
