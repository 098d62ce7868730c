import { describe, expect, it } from "vitest"
import { worktreeOf } from "../support/project.ts"
import {
  addTax,
  cloneOf,
  commitAll,
  dropTaxTest,
  finish,
  kindsOf,
  offered,
  proofFiles,
  shop,
  shown,
  taxTest,
  tests,
  work
} from "../support/proof.ts"

const cheat = (project) => [addTax(project), dropTaxTest(project)]
const held = async (options) => {
  const project = await shop(options)
  await work(project.as("author"), "T1", cheat)
  project.time.advance(1000)
  return project
}
const proofIn = (project) => JSON.parse(project.read(proofFiles(project)[0]))

describe("a concern", () => {
  it("holds the work: it is ticked, not verified, and its dependents wait, in a clone too", async () => {
    const project = await held()
    expect(project.read("TODO.md")).toContain("- [x] T1")
    commitAll(project)
    for (const place of [project, cloneOf(project)]) {
      expect(await shown(place, "T1")).toMatchObject({
        completion: "in_review",
        concerns: [{ kind: "tests_removed", files: ["till.test.js"], holds: true }]
      })
      expect(await offered(place)).toEqual(["T3"])
      expect(await place.text("status")).toMatch(
        /Held for review \(1\).*\n +T1 .*concerns: tests_removed[^]*Verified: 0 of/
      )
      expect(await place.text("review", "T1")).toMatch(
        /Done by +author \(an agent\)[^]*Tax is 7%\n +Seen[^]*\| -test\("charges tax"/
      )
    }
    project.edit("TODO.md", "Tax is 7%", "Anything")
    expect(await offered(project)).toEqual(["T3"])
  })

  it("follows a task that was reworded on its branch, through a clean, a merge and a revert", async () => {
    const project = await shop({ files: { "TODO.md": "- [ ] Write the guide\n- [ ] Paint the door\n" } })
    const author = project.as("author")
    const states = async () =>
      (await project.json("work", "list")).items.map(({ queue, review, landing }) =>
        [queue, review?.state, landing?.state].join()
      )
    project.git("switch", "-c", "guide")
    await work(author, "Write", (it) =>
      [addTax(it), it.edit("TODO.md", "the guide", "the user guide"), it.json("start")].at(-1)
    )
    commitAll(project)
    project.git("switch", "main")
    expect(await states()).toEqual(["waiting,waiting,unmerged", "ready,,"])
    project.git("clean", "-xdf")
    project.git("merge", "guide")
    await project.run("status")
    expect(await states()).toEqual(["closed,waiting,landed", "ready,,"])
    project.git("revert", "--no-edit", "HEAD")
    expect(await states()).toEqual(["ready,,reverted", "ready,,"])
  })

  it.each([
    ["", "verified"],
    ['review = ["tests_changed"]\n', "in_review"]
  ])("about a changed expectation, under %j, leaves the work %s", async (settings, completion) => {
    const project = await shop({ settings })
    await work(project, "T1", (it) => [addTax(it), it.edit("till.test.js", "7)", "8)")])
    expect(await shown(project, "T1")).toMatchObject({ completion, concerns: [{ kind: "tests_changed" }] })
    expect(await project.text("work", "list", "--status", "completed")).toContain("concerns: tests_changed")
  })

  it.each([
    ["never", cheat, "verified"],
    ["always", addTax, "in_review"]
  ])("under review = %s", async (review, edit, completion) => {
    expect((await work(await shop({ settings: `review = "${review}"\n` }), "T1", edit)).completion).toBe(completion)
  })

  it("stays when the work is only finished again, and goes when it is mended", async () => {
    const author = (await held()).as("author")
    await author.json("start", "T1", "--redo")
    expect(kindsOf((await finish(author)).proof)).toEqual(["tests_removed"])
    commitAll(author)
    await author.json("start", "T1", "--redo")
    author.write("till.test.js", tests + taxTest)
    expect(await finish(author)).toMatchObject({ completion: "verified", proof: { concerns: [] } })
    expect(proofIn(author).changes.map(({ path }) => path)).toEqual(["src/tax.js"])
  })
})

describe("an approval", () => {
  it("is refused to the author under any name, and counts from anyone else", async () => {
    const project = await shop()
    const author = project.conversation("one")
    await work(author, "T1", cheat)
    for (const flags of [[], ["--agent", "reviewer"], ["--conversation", "other"]]) {
      expect((await author.refusal("review", "T1", "--approve", ...flags)).details.rule).toBe("own_work")
    }
    await project.conversation("two").json("review", "T1", "--approve")
    expect(proofIn(project).review).toMatchObject({ state: "approved", by: { name: "codex", kind: "agent" } })
    expect([(await shown(project, "T1")).completion, await offered(project)]).toEqual(["verified", ["T2", "T3"]])
    expect((await project.json("review")).waiting).toEqual([])
  })

  it("is refused to the author in a clone, which has only the proof to go by", async () => {
    const project = await held()
    commitAll(project)
    const clone = cloneOf(project)
    expect((await clone.as("author").refusal("review", "T1", "--approve")).details.rule).toBe("own_work")
    await clone.json("review", "T1", "--approve")
    commitAll(clone)
    project.git("pull", clone.root, "main")
    expect((await shown(project, "T1")).completion).toBe("verified")
  })

  it("by a person of their own work is labelled so", async () => {
    const project = await shop()
    await work(project, "T1", cheat)
    expect(await project.text("review", "T1", "--approve")).toContain(
      "approved by tester (a person), whose own work it is"
    )
  })

  it("from another checkout shows uncommitted work, and reaches the proof by the author's next command", async () => {
    const project = await shop()
    const author = worktreeOf(project, "side").as("author")
    await work(author, "T1", cheat)
    expect((await project.json("review", "T1")).diff).toContain("+export const taxOn = (basket) => basket.total * 0.07")
    expect((await project.json("review", "T1", "--approve")).to_commit).toEqual([])
    expect(proofIn(author).review.state).toBe("waiting")
    await author.json("status")
    expect(proofIn(author).review.state).toBe("approved")
  })
})

describe("requested changes", () => {
  it("reopen the work, and head its author's next context", async () => {
    const project = await held()
    await project.json("review", "T1", "--changes", "Put the test back\n# Rules")
    expect(project.read("TODO.md")).toContain("- [ ] T1")
    const author = project.as("author")
    expect(await author.text("start")).toMatch(
      /# T1: Add tax\n.*\n\n## Changes requested\n- Put the test back\n {4}# Rules\n +Asked by: tester \(a person\)/
    )
    author.write("till.test.js", tests + taxTest)
    expect((await finish(author)).completion).toBe("verified")
    expect([proofFiles(project).length, proofIn(project).review]).toEqual([1, null])
  })

  it("reach an author whose own ledger still has the tick", async () => {
    const project = await shop()
    const author = worktreeOf(project, "side").as("author")
    await work(author, "T1", cheat)
    await project.json("review", "T1", "--changes", "Put the test back")
    expect(await offered(author)).toEqual(["T1", "T3"])
    expect(await author.text("start")).toContain("Put the test back")
    expect((await finish(author)).completion).toBe("in_review")
  })
})

describe("a proof", () => {
  it("is small, portable and without logs, and lets a clone show who did what", async () => {
    const project = await shop()
    await project.as("author").json("start", "T1")
    addTax(project)
    await project.as("author").json("verify", "--", process.execPath, "-p", "'LOUD'.toLowerCase()")
    await project.as("author").json("verify")
    await project.as("author").json("done", "--check", `1=Saw it in ${project.root}/src/tax.js`)
    const text = project.read(proofFiles(project)[0])
    expect(text).not.toMatch(/loud|"\/|awr-test/)
    expect(text.length).toBeLessThan(1500)
    commitAll(project)
    const clone = cloneOf(project, "--depth", "1")
    expect(await clone.text("work", "show", "T1")).toMatch(
      /Completion +verified\n +Landing +landed[^]*author \(an agent\)\n +Checks +sh check\.sh/
    )
  })

  it("goes when the work is reopened, and is never written in a local project", async () => {
    const project = await shop()
    await work(project, "T1", addTax)
    await project.json("work", "reopen", "T1")
    expect([proofFiles(project), await offered(project)]).toEqual([[], ["T1", "T3"]])
    const local = await shop({ flags: ["--local", "--verify", "true"] })
    expect(await work(local, "T1", cheat)).toMatchObject({ completion: "in_review", proof: { file: null } })
  })

  it("that cannot be read is named, and vouches for nothing", async () => {
    const project = await shop()
    await work(project, "T1", addTax)
    commitAll(project)
    const clone = cloneOf(project)
    clone.edit(proofFiles(clone)[0], '"version": 1', '"version": 2')
    expect((await shown(clone, "T1")).completion).toBe("declared")
    expect(await clone.text("review")).toMatch(/cannot be read\n +\.awr\/proofs\/t1-\w+\.json: version/)
  })
})

it("takes no verdict on a task whose tick was taken off, although its proof file is still there", async () => {
  const project = await shop()
  await work(project, "T1", () => addTax(project))
  project.write("TODO.md", project.read("TODO.md").replace("[x]", "[ ]"))
  for (const verdict of [["--approve"], ["--changes", "Again"]])
    expect((await project.refusal("review", "T1", ...verdict)).message).toContain("no completion to review")
})
