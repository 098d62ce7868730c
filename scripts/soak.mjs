// npm run soak -- [--seed N] [--operations N] [--kills N] [--only PROJECT]
import { randomInt } from "node:crypto"
import { mkdtempSync, realpathSync, rmSync } from "node:fs"
import { createRequire } from "node:module"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { parseArgs } from "node:util"
import { bundled } from "../test/model/bundle.mjs"

const text = { type: "string" }
const { values } = parseArgs({ options: { seed: text, operations: text, kills: text, only: text } })
const given = Object.entries(values).map(([name, value]) => {
  const least = name === "operations" || name === "only" ? 1 : 0
  if (/^\d+$/.test(value) && Number(value) >= least) return [name, Number(value)]
  console.error(`--${name} takes a whole number from ${least} up.`)
  return process.exit(2)
})
const options = { seed: randomInt(1e9), operations: 10_000, kills: 100, ...Object.fromEntries(given) }
console.log(`Seed ${options.seed}: ${options.operations} operations, ${options.kills} kills`)

const folder = realpathSync(mkdtempSync(join(tmpdir(), "awr-soak-")))
const [driver, worker] = await Promise.all(["soak", "worker"].map((name) => bundled(name, folder)))
const { soak } = createRequire(import.meta.url)(driver.script)
const onProject = (number, projects, { operations, kills = 0 }) =>
  console.log(
    `Project ${number} of ${projects}: ${operations} operations, ${kills} kills, ${Math.round(process.uptime())} s`
  )

try {
  const counts = await soak({ ...options, detach: true, folder, worker, onProject })
  for (const name of Object.keys(counts).sort()) console.log(`${counts[name]}`.padStart(8), name)
  console.log(`Seed ${options.seed}: no violation`)
  rmSync(folder, { recursive: true })
} catch (violation) {
  console.error(`Violation with seed ${options.seed}:\n${violation.message}`)
  process.exitCode = 1
}
