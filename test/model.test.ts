import { expect, it } from "vitest"
import { bundled } from "./model/bundle.mjs"
import { soak } from "./model/soak.ts"
import { temporaryFolder } from "./support/project.ts"

// `npm run soak` does the same at length.
it("answers and records as the model of the rules predicts, through races and kills", async () => {
  const folder = temporaryFolder()
  const worker = await bundled("worker", folder)
  const counts = await soak({ seed: 1, operations: 60, kills: 2, racers: 2, folder, worker })
  expect(counts["operations"]).toBeGreaterThanOrEqual(60)
  expect(counts["kills in mid-operation"]).toBe(2)
}, 180_000)
