// A scripted `awr run`, supervised from the page alone. BOARD_SHOTS names a folder for pictures of each stage.
import { join } from "node:path"
import { expect, it } from "vitest"
import { spawnBoard } from "./support/board.ts"
import { accessibilityFaults, act, begin, narrow, send, texts, useChromium, wide } from "./support/browser.ts"
import { keys, startRun, workshop } from "./support/run.ts"

const visit = useChromium()

const chatters = `n=0; until [ -e "$PLAN/go" ]; do n=$((n + 1)); echo "Step $n of the long job"; sleep 1; done; work; finish`
const needsARate = `told "Use seven percent" || { awr stop --blocked "The rate is unknown"; exit; }; work; finish`

const shoot = async (page, stage) => {
  const folder = process.env.BOARD_SHOTS
  for (const [width, viewport] of folder ? Object.entries({ narrow, wide }) : []) {
    await page.setViewportSize(viewport)
    for (const colorScheme of ["dark", "light"]) {
      await page.emulateMedia({ colorScheme })
      await page.screenshot({
        path: join(folder, `${stage}-${width}-${colorScheme}.png`),
        fullPage: !page.url().includes("item=")
      })
    }
  }
}

const job = (page, key) => page.locator("main > section .job", { has: page.getByText(key, { exact: true }) })
const becomes = (page, key, state) => job(page, key).locator(".pill", { hasText: state }).waitFor({ timeout: 120_000 })

it("a run is watched, answered, reviewed and unblocked from the page", { timeout: 600_000 }, async () => {
  const ways = [chatters, "ask", "drops-test", needsARate]
  const project = await workshop(ways.map((way, at) => ({ id: `T${at + 1}`, way })))
  const page = await visit((await spawnBoard(project)).control_url)
  const run = startRun(project, "--jobs", "2")

  await becomes(page, "T4", "stuck")
  const log = job(page, "T1").locator(".log")
  const printed = await log.innerText()
  await log.filter({ hasText: `Step ${Number(/(\d+)\D*$/.exec(printed)[1]) + 2} of` }).waitFor()
  await texts(page, ".need .pill:not(.dropped)").toEqual(["Question", "Review", "Blocker"])
  expect(await accessibilityFaults(page)).toEqual([])
  await shoot(page, "1-needs")

  await begin(page, "Answer", "Take blue")
  await shoot(page, "2-answer")
  await send(page)
  await becomes(page, "T2", "landed")

  await job(page, "T3").getByRole("link").click()
  await texts(page, ".file .concern").toContainEqual(expect.stringContaining("charges tax"))
  await shoot(page, "3-review")
  await act(page, "Approve")
  await page.getByRole("button", { name: "Close" }).click()
  await becomes(page, "T3", "landed")

  await act(page, "Unblock", "Use seven percent")
  await becomes(page, "T4", "landed")
  project.behave("go", "")
  await becomes(page, "T1", "landed")
  expect(keys((await run).out.landed)).toEqual(["T1", "T2", "T3", "T4"])
  await texts(page, ".need code").toContain("git merge awr/run")
  await shoot(page, "4-ended")

  await page.getByRole("link", { name: "Report" }).click()
  await texts(page, ".report .pill").toEqual(Array(4).fill("unmerged"))
  await shoot(page, "5-report")
})
