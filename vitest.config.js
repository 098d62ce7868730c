import { defineConfig } from "vitest/config"

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Tests share no state, and loading Effect once per file would take longer than most of them.
    isolate: false,
    maxWorkers: 2,
    testTimeout: 60_000,
    reporters: ["dot", "./test/support/tally.js"]
  }
})
