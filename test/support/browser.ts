// The Chromium that is on the PATH, and ways to look at the board in it.
import axe from "axe-core"
import { execFileSync } from "node:child_process"
import { chromium } from "playwright-core"
import { afterAll, beforeAll, expect, onTestFinished } from "vitest"
import { eventually } from "./project.ts"

export const launchChromium = () =>
  chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
  })

export const wide = { width: 1360, height: 900 }
export const narrow = { width: 390, height: 844 }

/** Gives a way to open a page, which is held to this: no error, no breach of its policy, and no request to anywhere else. */
export const useChromium = () => {
  let browser
  beforeAll(async () => void (browser = await launchChromium()), 120_000)
  afterAll(() => browser.close())
  return async (url, options = {}) => {
    const page = await browser.newPage({ viewport: wide, ...options })
    const faults = []
    page.on("pageerror", (error) => faults.push(error.message))
    page.on("console", (line) => line.text().includes("Content Security Policy") && faults.push(line.text()))
    page.on("request", (request) => request.url().startsWith(url.split("#")[0]) || faults.push(request.url()))
    onTestFinished(async () => {
      await page.close()
      expect(faults).toEqual([])
    })
    await page.goto(url)
    return page
  }
}

export const texts = (page, selector) => eventually(() => page.locator(selector).allInnerTexts())
export const lane = (page, name) => texts(page, `[data-lane=${name}] .key`)

/** Presses the button of an action, in the item if one is open, and fills in its form. */
export const begin = async (page, name, text) => {
  const within = page.url().includes("item=") ? page.locator(".sheet") : page
  await within.getByRole("button", { name }).click()
  if (text !== undefined) await page.locator(".action").getByRole("textbox").first().fill(text)
}

export const send = (page) => page.locator(".action .main").click()

/** An action that must succeed. */
export const act = async (page, name, text) => {
  await begin(page, name, text)
  await send(page)
  await texts(page, ".action").toEqual([])
}

/** What axe-core finds wrong with the page as it stands. */
export const accessibilityFaults = async (page) => {
  await page.evaluate(axe.source)
  // That rule takes any link with a # that is out of sight for a link that skips to a part of the page.
  const { violations } = await page.evaluate('axe.run({ preload: false, rules: { "skip-link": { enabled: false } } })')
  return violations.flatMap(({ id, impact, nodes }) => nodes.map(({ target }) => `${impact} ${id}: ${target}`))
}
