// LANDING_SEEDS=100-199 plays other seeds.
import { describe, expect, it } from "vitest"
import { playLandings } from "../support/landing-model.ts"

const [first, last = first] = (process.env.LANDING_SEEDS ?? "1-16").split("-").map(Number)
const seeds = Array.from({ length: last - first + 1 }, (_, at) => first + at)

const scripts = {
  "five tasks on one file, with one commit": ["branch", "shared", "shared", "rewrite", "shared", "rewrite", "commit"],
  "a squash after fix-ups": ["branch", "shared", "two", "fixUp", "fixUp", "switch", "squash", "delete"],
  "a stash": ["shared", "own", "stash", "two", "pop"]
}

describe.each([true, false])("proof files: %s", { timeout: 300_000 }, (verify) => {
  it.each(Object.entries(scripts))("%s", async (_, script) => {
    const seen = await playLandings({ seed: first, script, steps: 8, verify, worktrees: false, looks: true })
    expect(seen).toContain("landed")
  })
})

it.each(seeds)("random steps agree with the model, seed %i", { timeout: 300_000 }, async (seed) => {
  const [verify, worktrees, looks] = [1, 2, 4].map((bit) => (seed & bit) > 0)
  const seen = await playLandings({ seed, script: ["branch", "shared"], steps: 45, verify, worktrees, looks })
  expect(seen).not.toEqual([])
})
