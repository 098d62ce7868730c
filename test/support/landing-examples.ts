// What Git can do with finished work. `npm test` runs these in one kind of project, and the long suite in the others.
import { rmSync } from "node:fs"
import { join } from "node:path"
import { expect } from "vitest"
import { shopWith } from "./landing.ts"

export const till = "export const open = true\n\n\n\n// Prices\n\n\n\nexport const close = false\n"
export const tax = "export const taxRate = 7\nexport const withTax = (net) => net + (net * taxRate) / 100\n"
const addTax = (shop) => shop.edit("till.js", "// Prices\n", `// Prices\n${tax}`)

export const openShop = (kind) => shopWith({ ...kind, files: { "till.js": till } })

/** T1 is finished and committed on the branch `tax`, and `main` has moved on. */
export const withTaxBranch = async (shop) => {
  shop.git("checkout", "-b", "tax")
  await shop.finish("T1", () => addTax(shop))
  shop.commit("Add tax")
  shop.git("checkout", "main")
  shop.edit("till.js", "open = true", "open = 1")
  shop.commit("Open early")
}

const offers = { landed: ["T2", "T3"], unmerged: ["T3"], abandoned: ["T1", "T3"], reverted: ["T1", "T3"] }

/** T2 needs T1. */
export const expectTax = async (shop, state, landing = {}) => {
  const work = await shop.show("T1")
  expect(work.landing).toMatchObject({ state, ...landing })
  expect(work.completion).toBe(state === "landed" ? "verified" : null)
  expect(await shop.offered()).toEqual(offers[state])
}

const tip = (shop, name = "HEAD") => shop.git("rev-parse", name).trim()
const squash = (shop) => {
  shop.git("merge", "--squash", "tax")
  shop.commit("Tax (#1)")
}

export const examples = {
  "a merge lands work, its revert takes it back, and a second revert lands it again": async (shop) => {
    await withTaxBranch(shop)
    await expectTax(shop, "unmerged", { branch: "tax", commit: tip(shop, "tax") })
    shop.git("merge", "--no-edit", "tax")
    await expectTax(shop, "landed", { uncommitted_in: null })
    shop.git("revert", "--no-edit", "-m", "1", "HEAD")
    await expectTax(shop, "reverted", { commit: tip(shop) })
    shop.git("revert", "--no-edit", "HEAD")
    await expectTax(shop, "landed")
  },

  "a squash after fix-ups lands work, and its revert takes it back": async (shop) => {
    await withTaxBranch(shop)
    shop.git("checkout", "tax")
    shop.edit("till.js", tax, "export const gross = (amount) => amount * 1.07\n")
    shop.commit("Mend what the review found")
    shop.git("checkout", "main")
    squash(shop)
    await expectTax(shop, "landed")
    shop.git("branch", "-D", "tax")
    shop.git("revert", "--no-edit", "HEAD")
    await expectTax(shop, "reverted")
  },

  "work on a deleted branch is abandoned, and can be done again": async (shop) => {
    await withTaxBranch(shop)
    shop.git("branch", "-D", "tax")
    await expectTax(shop, "abandoned", { branch: "tax" })
    expect(await shop.text("start", "T1")).toContain("on tax, but no branch has those changes now")
    addTax(shop)
    expect((await shop.show("T1")).completion).toBe(null)
    await shop.complete()
    await expectTax(shop, "landed", { uncommitted_in: "main" })
  },

  "uncommitted work in another worktree is unmerged, and goes with that worktree": async (shop) => {
    const side = shop.worktree("tax")
    await side.finish("T1", () => addTax(side))
    await expectTax(shop, "unmerged", { uncommitted_in: "worktree side" })
    shop.git("worktree", "remove", "--force", side.top)
    await expectTax(shop, "abandoned")
  }
}

const landsBy = (...commands) =>
  async function (shop) {
    await withTaxBranch(shop)
    for (const words of commands) shop.git(...words.split(" "))
    await expectTax(shop, "landed")
    shop.git("branch", "-D", "tax")
    shop.git("revert", "--no-edit", "HEAD")
    await expectTax(shop, "reverted", { commit: tip(shop) })
  }

const staysLanded = (change) => async (shop) => {
  await withTaxBranch(shop)
  squash(shop)
  shop.git("branch", "-D", "tax")
  await shop.finish("T3", () => change(shop))
  shop.commit("Tidy")
  expect([await shop.stateOf("T1"), await shop.stateOf("T3"), await shop.offered()]).toEqual([
    "landed",
    "landed",
    ["T2"]
  ])
}

export const moreExamples = {
  "a fast-forward": landsBy("reset --hard HEAD~", "merge --ff-only tax"),
  "a rebase": landsBy("rebase main tax", "checkout main", "merge --ff-only tax"),
  "a cherry-pick": landsBy("cherry-pick tax"),

  "a later task that rewrites the lines": staysLanded((shop) => shop.edit("till.js", tax, "export const vat = 19\n")),
  "a later task that deletes the lines": staysLanded((shop) => shop.edit("till.js", tax, "")),
  "a later task that deletes the file": staysLanded((shop) => rmSync(join(shop.root, "till.js"))),
  "a later task that moves the lines": staysLanded((shop) => {
    shop.edit("till.js", tax, "")
    shop.write("tax.js", tax)
  }),

  "a squash that is merged as well, and then reverted": async (shop) => {
    await withTaxBranch(shop)
    shop.git("checkout", "tax")
    shop.edit("till.js", tax, "export const gross = (amount) => amount * 1.07\n")
    shop.commit("Mend what the review found")
    shop.git("checkout", "main")
    squash(shop)
    shop.git("merge", "--no-edit", "tax")
    await expectTax(shop, "landed")
    shop.git("revert", "--no-edit", "HEAD~")
    await expectTax(shop, "reverted")
  },

  "a stash, and its pop": async (shop) => {
    await shop.finish("T1", () => {
      addTax(shop)
      shop.write("rates.js", "export const rates = [7, 19]\n")
    })
    shop.git("stash", "-u")
    await expectTax(shop, "unmerged", { branch: "stash" })
    shop.git("stash", "pop")
    await expectTax(shop, "landed", { uncommitted_in: "main" })
    shop.git("stash", "-u")
    shop.git("stash", "drop")
    await expectTax(shop, "abandoned")
  },

  "changes that are thrown away, with no ref moved": async (shop) => {
    await shop.finish("T1", () => addTax(shop))
    await expectTax(shop, "landed")
    shop.git("checkout", ".")
    await expectTax(shop, "abandoned")
    shop.edit("till.js", "open = true", "open = whenever")
    await expectTax(shop, "abandoned")
  },

  "work that is reworded before its first commit": async (shop) => {
    await shop.finish("T1", () => addTax(shop))
    shop.edit("till.js", tax, "export function withTax(net, taxRate = 7) {\n  return net * (1 + taxRate / 100)\n}\n")
    await expectTax(shop, "landed", { uncommitted_in: "main" })
    shop.commit()
    await expectTax(shop, "landed", { uncommitted_in: null })
  },

  "a commit that is amended, and squashed from a worktree that is gone": async (shop) => {
    const side = shop.worktree("tax")
    await side.finish("T1", () => addTax(side))
    side.commit()
    side.edit("till.js", tax, "export function withTax(net, taxRate = 7) {\n  return net * (1 + taxRate / 100)\n}\n")
    side.git("commit", "-a", "--amend", "--no-edit")
    await expectTax(shop, "unmerged", { branch: "tax" })
    squash(shop)
    shop.git("worktree", "remove", "--force", side.top)
    shop.git("branch", "-D", "tax")
    await expectTax(shop, "landed")
  },

  "a merge into a file that has been renamed meanwhile": async (shop) => {
    await withTaxBranch(shop)
    shop.git("mv", "till.js", "register.js")
    shop.commit("Rename")
    await expectTax(shop, "unmerged")
    squash(shop)
    await expectTax(shop, "landed")
  },

  "a revert whose message does not say so": async (shop) => {
    await withTaxBranch(shop)
    squash(shop)
    shop.git("revert", "--no-commit", "HEAD")
    shop.commit("Back out the tax")
    await expectTax(shop, "reverted")
  },

  "work that only deletes, seen from a branch that never had those lines": async (shop) => {
    shop.git("branch", "old")
    shop.write("legacy.js", "export const legacy = true\n")
    shop.commit()
    await shop.finish("T1", () => rmSync(join(shop.root, "legacy.js")))
    await expectTax(shop, "landed")
    shop.commit()
    await expectTax(shop, "landed")
    shop.git("checkout", "old")
    await expectTax(shop, "unmerged", { branch: "main" })
    shop.git("checkout", "main")
    shop.git("revert", "--no-edit", "HEAD")
    await expectTax(shop, "reverted")
  }
}
