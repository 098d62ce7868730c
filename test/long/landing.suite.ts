import { describe, expect, it } from "vitest"
import { examples, expectTax, moreExamples, openShop, tax, withTaxBranch } from "../support/landing-examples.ts"
import { shopWith } from "../support/landing.ts"

const kinds = {
  "a YAML ledger, with proof files": { verify: true },
  "a checklist that AWR may not tick, without proof files": { ledger: "checklist", ticks: false }
}
const moreKinds = {
  "a YAML ledger in a monorepo, without proof files": { folder: "apps/shop" },
  "a checklist in a monorepo, with proof files": { ledger: "checklist", verify: true, folder: "apps/shop" },
  "a file for each task, without proof files": { ledger: "a file for each task" },
  "a file for each task that AWR may not tick, with proof files": {
    ledger: "a file for each task",
    ticks: false,
    verify: true
  }
}

describe.each(Object.entries({ ...kinds, ...moreKinds }))("%s", (name, kind) => {
  it.each(Object.entries({ ...examples, ...(name in kinds && moreExamples) }))("%s", async (_, play) =>
    play(await openShop(kind))
  )
})

it.each([true, false])("status flags work that is ticked and reverted (proof files: %s)", async (verify) => {
  const shop = await openShop({ verify })
  await shop.finish("T1", () => shop.write("tax.js", tax))
  shop.git("add", "tax.js")
  shop.git("commit", "-m", "Add tax")
  shop.commit("Tick it")
  shop.git("revert", "--no-edit", "HEAD~")
  for (const place of verify ? [shop, shop.clone()] : [shop]) {
    expect(await place.show("T1")).toMatchObject({ completion: "declared", landing: { state: "reverted" } })
    expect(await place.offered()).not.toContain("T1")
    expect(await place.text("status")).toMatch(/T1.* is ticked, but was completed .* and then reverted/)
  }
})

describe("a clone with no journal", () => {
  it("has five tasks from one commit, although no commit has their blobs", async () => {
    const keys = ["T1", "T2", "T3", "T4", "T5"]
    const shop = await shopWith({ verify: true, keys, files: { "rate.js": "export const rate = 0\n" } })
    for (const key of keys) await shop.finish(key, () => shop.write("rate.js", `export const rate = "${key}"\n`))
    shop.commit("The day's work")
    for (const clone of [shop.clone(), shop.clone("--depth", "1")]) {
      for (const key of keys)
        expect(await clone.show(key)).toMatchObject({ completion: "verified", landing: { state: "landed" } })
    }
  })

  it("does not count a proof that was committed without its code, and cannot tell if it is shallow", async () => {
    const shop = await openShop({ verify: true })
    await shop.finish("T1", () => shop.write("tax.js", tax))
    shop.git("add", ".awr", "work-ledger.yaml")
    shop.git("commit", "-m", "Forget the code")
    expect(await shop.clone().show("T1")).toMatchObject({ completion: "declared", landing: { state: "abandoned" } })
    expect(await shop.clone("--depth", "1").stateOf("T1")).toBe("unknown")
  })

  it("offers work again once its remote branch is gone", async () => {
    const shop = await openShop({ verify: true, ledger: "checklist", ticks: false })
    await withTaxBranch(shop)
    const clone = shop.clone()
    await expectTax(clone, "unmerged", { branch: "origin/tax" })
    shop.git("branch", "-D", "tax")
    clone.git("fetch", "--prune")
    expect(await clone.offered()).toEqual(["T1", "T3"])
  })

  it("keeps work that is here, although a branch has done the task again", async () => {
    const shop = await openShop({ verify: true })
    const rival = shop.clone()
    await shop.finish("T1", () => shop.write("tax.js", tax))
    shop.commit()
    await rival.finish("T1", () => rival.write("vat.js", "export const vat = 19\n"))
    rival.commit()
    rival.git("push", "origin", "HEAD:refs/heads/rival")
    await expectTax(shop.clone(), "landed")
    await expectTax(shop, "landed")
  })

  const listed = async (clone) =>
    (await clone.json("work", "list")).items.map(({ title, completion }) => [title, completion])
  const finishedIn = async (text, ticks) => {
    const shop = await shopWith({ ledger: null, verify: true, ticks, files: { "TODO.md": text } })
    const [first] = (await shop.json("ready")).ready
    await shop.finish(first.external_key, () => shop.write("tax.js", tax))
    return shop
  }

  it.each([true, false])("follows a task through a renumbering (ticked: %s)", async (ticks) => {
    const table = "| # | Task | Status |\n|---|---|---|\n| 1 | Add tax | todo |\n| 2 | Paint the door | todo |\n"
    const shop = await finishedIn(table, ticks)
    shop.edit("TODO.md", "| 2 | Paint", "| 3 | Paint")
    shop.edit("TODO.md", "| 1 | Add tax", "| 1 | Sweep up | todo |\n| 2 | Add tax")
    shop.commit()
    expect(await listed(shop.clone())).toEqual([
      ["Sweep up", null],
      ["Add tax", "verified"],
      ["Paint the door", null]
    ])
  })

  it.each([true, false])("does not take a title that recurs for the finished task (ticked: %s)", async (ticks) => {
    const shop = await finishedIn("## March\n\n- [ ] Update the rates\n", ticks)
    shop.write("TODO.md", `## April\n\n- [ ] Update the rates\n\n${shop.read("TODO.md")}`)
    shop.commit()
    expect(await listed(shop.clone())).toEqual([
      ["Update the rates", null],
      ["Update the rates", "verified"]
    ])
  })

  it("does not take a new task for a finished one that has been cleared away", async () => {
    const shop = await finishedIn("## March\n\n- [ ] Update the rates\n", true)
    shop.write("TODO.md", "## March\n\n- [ ] Update the rates\n")
    shop.commit()
    expect(await listed(shop.clone())).toEqual([["Update the rates", null]])
  })
})

describe("a task's changes", () => {
  const note = (place, name) => {
    place.write(name, `${name} is here\n`)
    place.commit(`Add ${name}`)
  }
  const proofOf = (shop, { proof }) => JSON.parse(shop.read(proof.file))
  /** `work` gets a clone, whose origin has one more commit. */
  const changedBy = async (work, before = () => {}) => {
    const origin = await openShop({ verify: true })
    const shop = origin.clone()
    note(origin, "theirs.js")
    before(shop)
    const done = await shop.finish("T1", () => work(shop, origin))
    return proofOf(shop, done).changes.map(({ path }) => path)
  }
  const steps =
    (...commands) =>
    (shop) => {
      for (const command of commands) {
        if (/^\w+\.js$/.test(command)) note(shop, command)
        else if (command.startsWith("+")) shop.write(command.slice(1), "uncommitted\n")
        else shop.git(...command.split(" "))
      }
    }

  it.each([
    ["a fast-forward", ["+a.js", "pull --ff-only", "b.js"]],
    ["a pull that merges", ["a.js", "pull --no-rebase --no-edit", "+b.js"]],
    ["a pull that rebases", ["a.js", "pull --rebase", "b.js"]],
    ["a pull that stashes", ["+a.js", "add a.js", "pull --rebase --autostash", "+b.js"]],
    ["a rebase", ["checkout -b mine", "a.js", "b.js", "fetch", "rebase origin/main"]],
    ["a switch of branch", ["+a.js", "fetch", "checkout -b next origin/main", "b.js"]],
    ["a reset to the remote", ["fetch", "reset --hard origin/main", "a.js", "+b.js"]],
    ["a merge of their own branch", ["checkout -b mine", "a.js", "checkout main", "pull", "merge mine", "+b.js"]],
    ["a pull after they were pushed", ["a.js", "pull --rebase", "push origin HEAD:refs/heads/x", "pull", "+b.js"]],
    [
      "a merge that is committed by hand",
      ["a.js", "fetch", "merge --no-ff --no-commit origin/main", "commit -m Merge", "+b.js"]
    ]
  ])("leave out what %s brings in", async (_, commands) => {
    expect(await changedBy(steps(...commands))).toEqual(["a.js", "b.js"])
  })

  it("leave out others' commits when the work comes back with them, merged upstream", async () => {
    const paths = await changedBy((shop, origin) => {
      steps("checkout -b mine", "a.js", "push origin mine")(shop)
      origin.git("merge", "--no-edit", "mine")
      steps("checkout main", "pull", "+b.js")(shop)
    })
    expect(paths).toEqual(["a.js", "b.js"])
  })

  it("leave out earlier commits that a rebase only copies", async () => {
    expect(await changedBy(steps("a.js", "pull --rebase"), steps("earlier.js"))).toEqual(["a.js"])
  })

  it("leave out what was uncommitted before, even once it is committed", async () => {
    expect(await changedBy(steps("a.js", "pull --rebase"), steps("+earlier.js"))).toEqual(["a.js"])
  })

  it.each([
    ["an amend of an earlier commit", ["+a.js", "add a.js", "commit --amend --no-edit"], ["a.js"]],
    ["an amend and a pull", ["+a.js", "add -A", "commit --amend --no-edit", "pull --rebase"], ["a.js"]],
    ["a reset of their own commits", ["a.js", "b.js", "reset --hard HEAD~"], ["a.js"]],
    ["a soft reset", ["a.js", "reset --soft HEAD~2", "commit -m Both"], ["a.js"]],
    ["a reset that drops an earlier commit", ["reset --hard HEAD~", "a.js"], ["a.js", "earlier.js"]],
    ["the same on a new branch", ["checkout -b mine", "reset --hard HEAD~", "a.js"], ["a.js", "earlier.js"]]
  ])("include %s", async (_, commands, paths) => {
    expect(await changedBy(steps(...commands), steps("earlier.js"))).toEqual(paths)
  })

  it("are the sum of the stretches in which it was held", async () => {
    const paths = await changedBy(async (shop) => {
      steps("a.js", "+undone.js")(shop)
      await shop.json("save", "--did", "Began", "--next", "Go on")
      await shop.json("stop")
      steps("gap.js", "+loose.js")(shop)
      await shop.json("start", "T1")
      steps("rm -q undone.js", "+b.js")(shop)
    })
    expect(paths).toEqual(["a.js", "b.js"])
  })
})
