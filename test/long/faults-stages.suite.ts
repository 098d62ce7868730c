import { describe } from "vitest"
import { scenarios } from "../support/faults-scenarios.ts"
import { itSurvivesFaults } from "../support/faults-sweep.ts"

describe("a fault at each step of a write in stages", () => {
  for (const [name, { inStages }] of Object.entries(scenarios)) if (inStages) itSurvivesFaults(name)
})
