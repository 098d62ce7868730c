import { readdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { fakeSupervisor } from "../../src/layers/Test.ts"
import { ledgerOf, orchard, projectOf, projectWith } from "../support/project.ts"

const verify = (script = "", ...flags) => ["verify", ...flags, "--", "sh", "-c", script]
const done = ["done", "--check", "1=It works"]
const faked = (project) => project.with({ edges: { supervisor: fakeSupervisor() } })

const started = async ({ git = false } = {}) => {
  const files = {
    "work-ledger.yaml": ledgerOf({ id: "A" }, { id: "B" }),
    "src/a.js": "1\n",
    "RULES.md": "# Be kind\n\nAlways.\n",
    ".gitignore": "*.log\n"
  }
  const project = await projectWith(files)
  if (git) for (const words of [["init"], ["add", "-A"], ["commit", "-m", "Begin"]]) project.git(...words)
  await project.json("start")
  return project
}

describe.each([[{ git: true }], [{ git: false }]])("done, with %j,", (options) => {
  it("is refused after no run, a failed run, a missing check or a changed source, and says what to do", async () => {
    const project = await started(options)
    const refusal = async (...args) =>
      Object.values(await project.refusal(...args))
        .slice(0, 3)
        .join(" | ")
    expect(await refusal(...done)).toMatch(/^EvidenceMissing \| Nothing has been verified.*awr verify -- COMMAND/)

    await project.json(...verify())
    const failed = await project.run(...verify("echo broken; exit 4"))
    expect([failed.code, failed.stdout]).toEqual([1, expect.stringContaining("| broken\n")])
    expect(await refusal(...done)).toMatch(/The last run failed \(exit 4\).*Make it pass/)

    await project.json(...verify("true"))
    expect(await refusal("done")).toMatch(/Not checked yet: 1\. A works.*--check 1=/)
    expect(await refusal(...done, "--check", "2=More")).toContain("not among the work's 1 criterion")
    project.write("src/a.js", "2\n")
    project.write("src/new.js", "")
    expect(await refusal(...done)).toBe(
      "SourceConflict | Changed since the last run: src/a.js, src/new.js. | Run it again: awr verify -- sh -c true"
    )

    await project.json(...verify())
    project.write("ignored.log", "")
    expect(await project.json(...done)).toMatchObject({
      completion: "verified",
      ledger_edit: null,
      next_work: { external_key: "B" }
    })
    expect((await project.json("session", "list", "--active")).total).toBe(0)
  })

  it("takes a file that the tests wrote for output, until it changes outside a run", async () => {
    const project = await started(options)
    const coverage = verify("echo x >> coverage.txt")
    await project.json(...coverage)
    await project.json(...coverage)
    await project.json(...done)

    await project.json("start")
    project.write("coverage.txt", "by hand")
    const { code, error } = await project.run("--json", ...coverage)
    expect([code, error.details.rewritten]).toEqual([1, ["coverage.txt"]])
    expect((await project.refusal(...done)).details.changed).toEqual(["coverage.txt"])
    await project.json(...verify("echo x >> coverage.txt", "--source", "src"))
    await project.json(...done)
  })
})

describe("done", () => {
  it("succeeds when a commit came between, even one that took in the coverage file", async () => {
    const project = await started({ git: true })
    project.write("src/a.js", "2\n")
    await project.json(...verify("echo 1 > coverage.txt"))
    for (const words of [
      ["add", "-A"],
      ["commit", "-m", "Work"]
    ])
      project.git(...words)
    await project.json(...done)
    await project.json("start")
    expect((await project.refusal(...verify("echo 2 > coverage.txt"))).details.rewritten).toEqual(["coverage.txt"])
  })

  it.each([
    ["work-ledger.yaml", "A works", "A works fast"],
    ["RULES.md", "Always", "Mostly"]
  ])("is refused until a change to %s has been read", async (path, from, to) => {
    const project = await started()
    project.edit(path, from, to)
    await project.json(...verify())
    expect((await project.refusal(...done)).message).toContain("changed since you read them")
    await project.json("start")
    await project.json(...done)
  })

  it("on a bare checklist uses the title, prints the edit, and releases the item until it is ticked", async () => {
    const todo = "- [ ] Water the beds\n- [ ] Pick the apples\n"
    const project = await projectWith({ "TODO.md": todo })
    await project.json("start")
    await project.json(...verify())
    expect(await project.text(...done)).toMatch(
      /its title served as the one\.\n.*edit TODO\.md:1: change \[ \] to \[x\]\n.*awr init --allow-writes --accept\n\n.*Pick the apples/
    )
    expect(project.read("TODO.md")).toBe(todo)
    const state = async () => (await project.json("work", "show", "Water")).work
    expect(await state()).toMatchObject({ status: "completed", pending: "not_in_ledger", completion: "verified" })

    project.edit("TODO.md", "[ ]", "[x]")
    expect(await state()).toMatchObject({ pending: null, completion: "verified" })
    project.write("TODO.md", todo)
    expect((await state()).status).toBe("planned")
  })

  it("releases dependents in a read-only table, and still verifies an item that its holder ticked first", async () => {
    const project = faked(
      await projectWith({
        "tasks.md": "| ID | Task | Status | Depends on |\n|-|-|-|-|\n| T1 | One | todo | |\n| T2 | Two | todo | T1 |\n"
      })
    )
    await project.json("start")
    await project.json(...verify())
    expect((await project.json(...done)).next_work.external_key).toBe("T2")
    await project.json("start")
    await project.json(...verify())
    project.edit("tasks.md", "Two | todo", "Two | done")
    expect((await project.json(...done)).ledger_edit).toBe(null)
    expect((await project.json("status")).organization.verified_completed).toBe(2)
  })

  it("closes intake work on a confirmation, and elsewhere shows the line that would allow it", async () => {
    const blank = await projectWith({}, "--goal", "Grow apples")
    await blank.json("start")
    await blank.json("done", "--confirm", "The owner agreed")
    expect((await blank.json("status")).organization).toMatchObject({
      user_confirmed_completed: 1,
      verified_completed: 0
    })
    expect((await (await started()).refusal("done", "--confirm", "Trust me")).hint).toContain('work_items = ["A"]')
  })

  it("keeps ten items verified through the edits between them, and without their report files", async () => {
    const project = faked(await projectOf(...Array.from({ length: 10 }, (_, at) => ({ id: `W-${at}` }))))
    let last
    for (let item = 0; item < 10; item++) {
      project.write("src/a.js", `${item}`)
      for (const args of [["start"], verify()]) await project.json(...args)
      last = (await project.json(...done)).evidence
    }
    for (const path of [".awr/artifacts", ".awr/index.db"]) rmSync(join(project.root, path), { recursive: true })
    expect((await project.json("status")).organization).toMatchObject({ state: "completed", verified_completed: 10 })
    expect((await project.json("status", "--source-sha", last.source_sha)).organization.verified_completed).toBe(1)
    expect(await project.text("evidence", "show", last.external_key, "--content")).toMatch(
      /Command +sh -c ''[^]*It works/
    )
  })

  it("makes a light task three calls and at most 4,096 bytes, however much the tests print", async () => {
    const project = await orchard()
    let output = ""
    for (const args of [["start"], verify("seq 100000"), [...done, "--check", "2=It is free"]])
      output += await project.text(...args)
    expect(output).toContain("CART-2 is completed, verified by: sh -c 'seq 100000'")
    expect(Buffer.byteLength(output)).toBeLessThanOrEqual(4096)
  })
})

it("a task under a never-push rule gets the rule and no Git orders, and leaves HEAD and Git's hooks alone", async () => {
  const project = faked(await orchard())
  for (const words of [["init"], ["add", "-A"], ["commit", "-m", "Begin"]]) project.git(...words)
  project.write(".git/hooks/pre-push", "exit 1\n")
  const state = () => [
    ...[project.git("rev-parse", "HEAD"), project.git("for-each-ref"), project.git("diff", "--cached")],
    ...[project.read(".git/config"), project.read(".git/hooks/pre-push"), readdirSync(join(project.root, ".git/hooks"))]
  ]
  const before = state()
  await project.json("client", "install", "--client", "claude", "--accept")
  const rule = "Never push, and never rewrite history."
  const packets = [await project.text("start"), await project.text("handoff", "export")]
  for (const packet of packets) expect(packet).toContain(rule)
  const ending = [await project.text(...verify()), await project.text(...done, "--check", "2=So does this")]
  expect([...packets, ...ending].join("").replaceAll(rule, "")).not.toMatch(/\bgit [a-z]|\bpush|\bcommit (the|your|it)/)
  expect(state()).toEqual(before)
})
