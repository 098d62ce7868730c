import { defineConfig } from "vitest/config"
import { memoryFolder } from "./test/support/memory-folder.js"

export default defineConfig(({ mode }) => {
  const isSuite = mode === "suite"
  // No test can observe a flush to disk, so `npm test` does not wait for one. The suites keep the real disk.
  const memory = isSuite || process.env.TMPDIR ? undefined : memoryFolder()
  return {
    test: {
      // A suite needs more time or more than Node, and has its own script.
      include: [isSuite ? "test/**/*.suite.ts" : "test/**/*.test.ts"],
      env: memory ? { TMPDIR: memory } : {},
      // Tests share no state, and loading Effect once per file would take longer than most of them.
      isolate: false,
      maxWorkers: 2,
      setupFiles: ["./test/support/breathe.js"],
      testTimeout: 60_000,
      reporters: ["dot", "./test/support/tally.js"]
    }
  }
})
