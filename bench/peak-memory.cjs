// Linux starts a child's maxRSS at its parent's, so the process's own high-water mark is read where there is one.
const { existsSync, readFileSync, writeFileSync } = require("node:fs")

process.on("exit", () => {
  const status = existsSync("/proc/self/status") ? readFileSync("/proc/self/status", "utf8") : ""
  writeFileSync(process.env.PEAK_MEMORY_FILE, /VmHWM:\s*(\d+)/.exec(status)?.[1] ?? `${process.resourceUsage().maxRSS}`)
})
