// Draws docs/board.png. BOARD_SHOTS names a folder for more: the overview and two items, wide and narrow, light and dark.
import { statSync } from "node:fs"
import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { busyShop } from "./support/board-shop.ts"
import { spawnBoard } from "./support/board.ts"
import { launchChromium, narrow, wide } from "./support/browser.ts"
import { repository } from "./support/project.ts"

it("the README's picture is drawn, and stays small", { timeout: 180_000 }, async () => {
  const { control_url: url } = await spawnBoard(await busyShop())
  const browser = await launchChromium()
  onTestFinished(() => browser.close())
  const shoot = async (path, options, item) => {
    const page = await browser.newPage(options)
    await page.goto(url + (item ? `#item=${item}` : ""))
    await page.waitForSelector(item ? ".graph" : ".goal")
    await page.waitForSelector(".card")
    const height = await page.locator(item ? ".sheet" : "body").evaluate((it) => it.scrollHeight)
    await page.setViewportSize({ width: options.viewport.width, height })
    await page.screenshot({ path })
    await page.close()
  }

  const picture = join(repository, "docs/board.png")
  await shoot(picture, { viewport: wide })
  expect(statSync(picture).size).toBeLessThan(250_000)

  const folder = process.env.BOARD_SHOTS
  for (const [width, viewport] of folder ? Object.entries({ wide, narrow }) : []) {
    for (const colorScheme of ["light", "dark"]) {
      for (const item of [undefined, "CART-4", "CART-2"]) {
        await shoot(join(folder, `${item ?? "overview"}-${width}-${colorScheme}.png`), { viewport, colorScheme }, item)
      }
    }
  }
})
