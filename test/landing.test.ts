import { expect, it } from "vitest"
import { examples, expectTax, openShop, withTaxBranch } from "./support/landing-examples.ts"
import { playLandings } from "./support/landing-model.ts"

it.each(Object.entries(examples).map(([title, play], at) => [title, play, at % 2 === 0]))(
  "%s",
  async (_, play, verify) => play(await openShop({ verify }))
)

it("a clone goes by the proof files, also those on a remote branch", async () => {
  const shop = await openShop({ verify: true })
  await withTaxBranch(shop)
  const clone = shop.clone()
  await expectTax(clone, "unmerged", { branch: "origin/tax" })
  clone.git("merge", "--no-edit", "origin/tax")
  await expectTax(clone, "landed")
})

it("agrees with a model of where the code is", async () => {
  const script = ["branch", "shared", "rewrite", "stash", "pop", "switch", "squash"]
  const seen = await playLandings({ seed: 1, script, steps: 6, verify: false, worktrees: true, looks: false })
  expect(seen).toContain("landed")
})
