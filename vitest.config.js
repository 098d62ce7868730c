import { defineConfig } from "vitest/config"

export default defineConfig(({ mode }) => ({
  test: {
    // A suite needs more time or more than Node, and has its own script.
    include: [mode === "suite" ? "test/**/*.suite.ts" : "test/**/*.test.ts"],
    // Tests share no state, and loading Effect once per file would take longer than most of them.
    isolate: false,
    maxWorkers: 2,
    testTimeout: 60_000,
    reporters: ["dot", "./test/support/tally.js"]
  }
}))
