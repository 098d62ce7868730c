import { describe, expect, it } from "vitest"
import { addTax, cloneOf, commitAll, dropTaxTest, proofFiles, remove, shop, work } from "../support/proof.ts"

const onBranch = async (options) => {
  const project = await shop(options)
  project.git("switch", "-c", "work")
  return project
}

/** The codes of the problems that a fresh clone finds. */
const audited = async (project, ...flags) => {
  commitAll(project)
  const { code, out } = await cloneOf(project).run("--json", "audit", "--base", "origin/main", ...flags)
  expect(code).toBe(out.problems.length > 0 ? 1 : 0)
  return out.problems.map(({ code }) => code)
}

const honestly = (project) => work(project.as("author"), "T1", addTax)
const cheating = (project) => work(project.as("author"), "T1", (it) => [addTax(it), dropTaxTest(it)])
const editProof = (project, change) => {
  const [path] = proofFiles(project)
  project.write(path, JSON.stringify({ ...JSON.parse(project.read(path)), ...change }))
}

describe("audit", () => {
  it.each([
    ["honest work", honestly, []],
    ["a tick by hand", (it) => it.edit("TODO.md", "[ ] T3", "[x] T3"), ["proof_missing"]],
    [
      "a new task that is ticked already",
      (it) => it.edit("TODO.md", "door\n", "door\n- [x] Sweep\n"),
      ["proof_missing"]
    ],
    ["a proof that was left out", async (it) => [await honestly(it), remove(it, ".awr/proofs")], ["proof_missing"]],
    ["code that was left out", async (it) => [await honestly(it), remove(it, "src/tax.js")], ["proof_mismatch"]],
    [
      "criteria changed afterwards",
      async (it) => [await honestly(it), it.edit("TODO.md", "7%", "9%")],
      ["proof_mismatch"]
    ],
    [
      "criteria weakened beforehand",
      (it) => (it.edit("TODO.md", "Tax is 7%", "It runs"), honestly(it)),
      ["concern_uncovered"]
    ],
    [
      "commands changed beforehand",
      (it) => (it.edit(".awr/project.toml", "sh check.sh", "true"), honestly(it)),
      ["check_missing", "concern_uncovered"]
    ],
    ["a test removed outside any task", (it) => (dropTaxTest(it), honestly(it)), ["concern_uncovered"]],
    ["held work", cheating, ["approval_missing"]],
    [
      "a proof that says it does not wait",
      async (it) => [await cheating(it), editProof(it, { review: null })],
      ["approval_missing"]
    ],
    [
      "a proof that hides its concern",
      async (it) => [await cheating(it), editProof(it, { review: null, concerns: [] })],
      ["concern_uncovered"]
    ],
    [
      "a damaged proof",
      async (it) => [await honestly(it), editProof(it, { by: 1 })],
      ["proof_unreadable", "proof_missing"]
    ]
  ])("of %s", async (_name, act, problems) => {
    const project = await onBranch()
    await act(project)
    expect(await audited(project)).toEqual(problems)
  })

  it("takes an approval for the files as they were, and for nothing done to them later", async () => {
    const project = await onBranch()
    await cheating(project)
    await project.as("reviewer").json("review", "T1", "--approve")
    project.write("src/tax.js", "export const taxOn = () => 7\n")
    expect(await audited(project)).toEqual([])
    project.write("till.test.js", "")
    expect(await audited(project)).toEqual(["concern_uncovered"])
  })

  it("lets a person, and no agent, accept a hand tick, changed commands and changes outside any task", async () => {
    const project = await onBranch()
    project.edit("TODO.md", "[ ] T3", "[x] T3")
    project.edit(".awr/project.toml", "sh check.sh", "true")
    dropTaxTest(project)
    await honestly(project)
    commitAll(project)
    for (const words of [["T3"], ["--base", "main"]]) {
      expect((await project.as("reviewer").refusal("review", ...words, "--approve")).details.rule).toBe(
        "person_required"
      )
    }
    await project.as("reviewer").json("review", "T1", "--approve")
    expect(await audited(project)).toContain("check_missing")
    project.time.advance(1000)
    for (const words of [["T1"], ["T3"], ["--base", "main"]]) await project.json("review", ...words, "--approve")
    expect(await audited(project)).toEqual([])
    expect((await project.json("status")).organization).toMatchObject({
      verified_completed: 1,
      user_confirmed_completed: 1
    })
  })

  it("passes over old ticks that were reworded, moved or renumbered, and checks a proof whose ledger is only read", async () => {
    const files = { "TODO.md": "1. [x] Sweep the floor\n2. [ ] Add tax\n3. [x] Open the shop\n" }
    const project = await onBranch({ files, flags: ["--verify", "true"] })
    project.write("TODO.md", "1. [ ] Add tax\n\n## Done\n\n1. [x] Open the shop\n2. [x] Sweep the whole floor\n")
    await work(project.as("author"), "Add tax", (it) => [addTax(it), dropTaxTest(it)])
    expect(await audited(project)).toEqual(["approval_missing"])
  })

  it("reruns the base's commands, which no forged proof passes", async () => {
    const project = await onBranch({
      settings: 'prepare = "touch ready"\n',
      files: { "check.sh": "echo Checking; test ! -e broken\n" }
    })
    await honestly(project)
    project.write("broken", "")
    expect([await audited(project), await audited(project, "--rerun")]).toEqual([[], ["check_failed"]])
    expect((await project.run("audit", "--base", "main", "--rerun")).stdout).toContain(
      "| Checking\nsh check.sh failed (exit 1)."
    )
    expect(project.git("status", "--porcelain")).toBe("")
  })

  it("prints annotations in which a title stays text", async () => {
    const project = await onBranch()
    project.edit("TODO.md", "[ ] T3 Paint", "[x] T3 ##[group] 100% Paint")
    commitAll(project)
    const { stdout } = await project.run("audit", "--base", "main", "--format", "github")
    expect(stdout).toMatch(
      /^::error file=TODO\.md,line=4,title=awr proof_missing::T3 \(##\[group\] 100%25 Paint the door\) is ticked without a proof\.%0A/m
    )
    expect(stdout.replace(/^::error .*/m, "")).not.toContain("##[")
  })

  it("exits 2 without a merge base, with a fetch command that works", async () => {
    const project = await onBranch()
    await honestly(project)
    commitAll(project)
    const clone = cloneOf(project, "--depth", "1")
    const { code, error } = await clone.run("--json", "audit", "--base", "origin/main")
    expect(code).toBe(2)
    clone.git(...error.details.fetch.split(" ").slice(1))
    expect((await clone.json("audit", "--base", "origin/main")).tasks).toMatchObject([{ external_key: "T1", ok: true }])
  })
})
