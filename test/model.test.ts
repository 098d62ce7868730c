import { expect, it } from "vitest"
import { bundled } from "./model/bundle.mjs"
import { soak } from "./model/soak.ts"
import { runLength } from "./support/length.ts"
import { temporaryFolder } from "./support/project.ts"

// `npm run soak` does the same at length.
it.each([
  ["YAML", 1],
  ["a checklist", 2]
])(
  "answers and records as the model of the rules predicts, through races and kills, on %s",
  async (_, only) => {
    const folder = temporaryFolder()
    const worker = await bundled("worker", folder)
    const { operations, kills } = runLength({ short: { operations: 20, kills: 1 }, long: { operations: 60, kills: 2 } })
    const counts = await soak({
      seed: 1,
      operations: 2 * operations,
      kills: 2 * kills,
      projects: 2,
      only,
      racers: 2,
      folder,
      worker
    })
    expect(counts["operations"]).toBeGreaterThanOrEqual(operations)
    expect(counts["kills in mid-operation"]).toBe(kills)
  },
  180_000
)
