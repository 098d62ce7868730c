// usage: npm run bench:board -- [--sizes 150,15000] [--rounds 7]
// Times the board's page in the Chromium on the PATH, turn about between the sizes.
import { execFileSync, spawn } from "node:child_process"
import { once } from "node:events"
import { mkdirSync, mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { setTimeout } from "node:timers/promises"
import { fileURLToPath } from "node:url"
import { parseArgs } from "node:util"
import { chromium } from "playwright-core"
import { median, timed } from "./measure.mjs"

const text = (usual) => ({ type: "string", default: usual })
const { values } = parseArgs({ options: { sizes: text("150,15000"), rounds: text("7") } })
const scratch = mkdtempSync(join(tmpdir(), "awr-bench-"))
const [program, generator] = ["../bin/awr.cjs", "generate.mjs"].map((path) =>
  fileURLToPath(new URL(path, import.meta.url))
)

const projectOf = (size) => {
  const place = { cwd: join(scratch, size), env: { PATH: process.env.PATH, HOME: scratch, USER: "bench" } }
  mkdirSync(place.cwd)
  timed([process.execPath, generator, "awr-yaml", size, place.cwd], place)
  timed([process.execPath, program, "init", "--accept"], place)
  return { size, place, rounds: [] }
}

const lengthOf = async (step) => {
  const start = performance.now()
  await step()
  return performance.now() - start
}

/** Each round has a new server and a new page, so the first load finds nothing kept. */
const round = async (browser, { size, place }) => {
  const board = spawn(process.execPath, [program, "board", "--json"], {
    ...place,
    stdio: ["ignore", "pipe", "inherit"]
  })
  const page = await browser.newPage()
  // Playwright's own waiting backs off to half a second between looks.
  const drawn = (...selectors) =>
    page.waitForFunction((all) => all.every((it) => document.querySelector(it)), selectors, { polling: 5 })
  const load = (go) => lengthOf(async () => (await go(), drawn("#needs", ".card", ".goal")))
  try {
    const [line] = await once(createInterface(board.stdout), "line")
    const key = `W-${size - 1}`
    return {
      "First load, ms": await load(() => page.goto(JSON.parse(line).control_url)),
      "Reload, ms": await load(() => page.reload()),
      "Facts fetched, kB": await page.evaluate(() =>
        performance.getEntriesByType("resource").reduce((sum, it) => sum + it.decodedBodySize / 1000, 0)
      ),
      "First search, ms": await lengthOf(async () => {
        await page.fill("#search", key)
        await drawn(`[data-lane=found] [data-key="${key}"]`)
      }),
      "Opening an item, ms": await lengthOf(async () => (await page.keyboard.press("Enter"), drawn(".context")))
    }
  } finally {
    await page.close()
    board.kill()
  }
}

const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim()
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-background-networking"] })
try {
  const projects = values.sizes.split(",").map(projectOf)
  // Until a file has rested for two seconds, each read hashes it.
  await setTimeout(2500)
  for (const { place } of projects) timed([process.execPath, program, "status"], place)
  for (let count = 0; count < Number(values.rounds); count++)
    for (const project of projects) project.rounds.push(await round(browser, project))

  console.log(`| Step | ${projects.map(({ size }) => Number(size).toLocaleString("en")).join(" | ")} | Last to first |`)
  console.log(`${"|---".repeat(projects.length + 2)}|`)
  for (const step of Object.keys(projects[0].rounds[0])) {
    const medians = projects.map(({ rounds }) => median(rounds.map((it) => it[step])))
    console.log(`| ${step} | ${medians.map(Math.round).join(" | ")} | ${(medians.at(-1) / medians[0]).toFixed(1)}× |`)
  }
} finally {
  await browser.close()
  rmSync(scratch, { recursive: true, force: true })
}
