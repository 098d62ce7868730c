import { describe } from "vitest"
import { formatScenarios, scenarios } from "../support/faults-scenarios.ts"
import { itSurvivesFaults } from "../support/faults-sweep.ts"

// The others are in a file of their own, and so on another core.
describe("a fault at each step of a write that is whole or not at all", () => {
  for (const [name, { inStages }] of Object.entries(scenarios)) if (!inStages) itSurvivesFaults(name)
})

describe("a fault at each step of a write to another format", () => {
  for (const name of Object.keys(formatScenarios)) itSurvivesFaults(name)
})
