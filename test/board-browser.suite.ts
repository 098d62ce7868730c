// The built program's board in a real Chromium.
import { execFileSync } from "node:child_process"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest"
import { busyShop } from "./support/board-shop.ts"
import { boardOf, spawnBoard } from "./support/board.ts"
import { launchChromium, narrow, wide } from "./support/browser.ts"
import { eventually, folderWith, minutes, projectOf, repository, worktreeOf } from "./support/project.ts"

vi.setConfig({ testTimeout: 300_000, hookTimeout: 120_000 })

let browser
beforeAll(async () => void (browser = await launchChromium()))
afterAll(() => browser.close())

/** Every test also holds the page to this: no error, no breach of its policy, and no request to anywhere else. */
const visit = async (url, options = {}) => {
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

const texts = (page, selector) => eventually(() => page.locator(selector).allInnerTexts())
const lane = (page, name) => texts(page, `[data-lane=${name}] .key`)
const focused = (page) =>
  eventually(() => page.evaluate(() => document.activeElement.dataset.key ?? document.activeElement.id))
const saved = async (project) => pathToFileURL((await project.json("board", "--html", "board.html")).path).href

describe("the board in Chromium", () => {
  it("shows needs, then work, then goals, and an item in full, served and saved alike", async () => {
    const shop = await busyShop()
    for (const url of [(await spawnBoard(shop)).url, await saved(shop)]) {
      const page = await visit(url)
      await texts(page, "main h2").toEqual(["Needs you", "Work", "Goals"])
      await texts(page, ".need .pill").toEqual(["Question", "Blocker", "Failed run", "Silent", "Gap"])
      await lane(page, "current").toEqual(["CART-4", "CART-7", "CART-8", "ZH-2"])
      expect(await page.locator("[data-key=CART-4]").innerText()).toContain("backend")
      await texts(page, ".tally").toContain("2 verified · 1 declared · 5 open")

      await page.getByRole("link", { name: /^The shop opens in China/ }).click()
      await texts(page, ".card .key").toEqual(["ZH-2", "ZH-3", "ZH-1"])
      await page.getByRole("button", { name: /^Clear the filter/ }).click()
      await page.getByRole("searchbox").fill("结账")
      await texts(page, ".card .title").toEqual(["翻译结账页面"])

      const linked = await visit(`${url}#item=CART-2`)
      await texts(linked, ".criteria .quiet").toContain("Two apples at 1.00 come to 2.14")
      expect((await linked.locator(".node .key").allInnerTexts()).sort().join(" ")).toBe(
        "CART-1 CART-2 CART-3 CART-4 CART-5 CART-6 CART-7"
      )
      const { work_context } = await shop.json("context", "compile", "--work", "CART-2")
      expect(await linked.locator(".context").textContent()).toBe(work_context.rendered_context)
      await texts(linked, "[aria-label=Context] .pill").toEqual([`${work_context.token_estimate} tokens`])
      await linked.getByRole("link", { name: /^Needed by CART-4/ }).click()
      await linked
        .getByRole("dialog", { name: "Apply discount codes" })
        .getByText("Codes lower the total", { exact: true })
        .waitFor()
      await linked.goBack()
      await linked.getByRole("dialog", { name: "Add tax to the total" }).waitFor()
    }
  })

  it("follows the journal, the sources and the clock without a reload", async () => {
    const project = await projectOf({ id: "A" }, { id: "B" })
    const page = await visit((await boardOf(project)).url)
    await lane(page, "ready").toEqual(["A", "B"])
    await project.as("builder").json("start", "A")
    await lane(page, "current").toEqual(["A"])
    project.edit("work-ledger.yaml", "Do B", "Do better")
    await texts(page, ".card .title").toEqual(["Do A", "Do better"])
    project.time.advance(minutes(31))
    await texts(page, ".need code").toEqual(["awr start A --take-over"])

    await page.locator("[data-key=A]").click()
    await page.locator(".context").waitFor()
    await project.as("builder").json("save", "--next", "Polish it")
    await texts(page, ".facts dd").toContain("Polish it")
  })

  it("shows an unreadable source, an unreadable journal and a stopped command as messages", async () => {
    const project = await projectOf({ id: "A" })
    const { url, stop } = await spawnBoard(project)
    const page = await visit(url)
    await lane(page, "ready").toEqual(["A"])
    project.edit("work-ledger.yaml", "work_items:", "<<<<<<< HEAD\nwork_items:")
    await texts(page, "[role=alert]").toEqual([expect.stringContaining("work-ledger.yaml:3")])
    project.write(".awr/journal.db", "no database ".repeat(100))
    await texts(await visit(url), "[role=alert]").toEqual([expect.stringContaining("journal")])
    expect(await stop("SIGTERM")).toBe(143)
    await texts(page, "[role=alert]").toContainEqual(expect.stringContaining("has stopped"))
    await texts(page, ".card .key").toEqual(["A"])
  })

  it("stops with its command", async () => {
    const { url, stop } = await spawnBoard(await projectOf({ id: "A" }))
    expect(await (await fetch(url)).text()).toContain("default-src 'none'")
    expect(await stop("SIGINT")).toBe(130)
    await expect(fetch(url)).rejects.toThrow()
  })

  it("is used by keyboard alone, with the focus in sight", async () => {
    const project = await projectOf({ id: "A" }, { id: "B" }, { id: "C", depends_on: ["B"] })
    const page = await visit((await boardOf(project)).url)
    const press = async (key) => (await page.keyboard.press(key), page)
    await lane(page, "ready").toEqual(["A", "B"])
    await focused(await press("j")).toBe("A")
    await focused(await press("ArrowDown")).toBe("B")
    await focused(await press("l")).toBe("C")
    expect(await page.evaluate(() => getComputedStyle(document.activeElement).outlineStyle)).toBe("solid")
    await texts(await press("Enter"), "dialog .node .key").toEqual(["B", "C"])
    await focused(await press("Escape")).toBe("C")
    await focused(await press("/")).toBe("search")
    await page.keyboard.type("do b")
    await texts(page, ".card .key").toEqual(["B", "C"])
    await texts(await press("Enter"), "dialog h2").toEqual(["Do B"])
    expect(new URL(page.url()).hash).toBe("#q=do+b&item=B")
  })

  it("shows users' text as text, served and saved", async () => {
    const text = `</script><!-- <script>document.title="x"</script><img src=x> &amp; "'`
    const [key, quoted] = ["__proto__#a&b=<i>", JSON.stringify(text)]
    const project = await projectOf(
      { id: JSON.stringify(key), title: quoted, acceptance: [text], next_action: quoted },
      { id: "B", depends_on: [key] }
    )
    await project.as("<b>builder</b>").json("start", key)
    await project.as("<b>builder</b>").json("save", "--next", text, "--ask", text)
    for (const url of [(await boardOf(project)).url, await saved(project)]) {
      const page = await visit(url)
      await texts(page, ".need p").toEqual([text])
      await page.locator(".card", { hasText: "<b>builder</b>" }).click()
      await texts(page, "dialog h2, .criteria div, .node[aria-current=true] .title").toEqual([text, text, text])
      expect(await page.locator("#board :is(img, script, i)").count()).toBe(0)
    }
  })

  it("draws cycles and missing dependencies, and keeps work that only another checkout has", async () => {
    const project = await projectOf({ id: "A", depends_on: ["A", "B", "NONE"] }, { id: "B", depends_on: ["A"] })
    await worktreeOf(project, "side").as("builder").json("start", "--new", "Only there")
    const page = await visit(`${(await boardOf(project)).url}#item=A`)
    await texts(page, ".node .title").toEqual(["Do A", "Do B", "Not in the ledger"])
    expect(
      (await page.locator(".edge").evaluateAll((all) => all.map((it) => it.getAttribute("d")))).join()
    ).not.toContain("NaN")
    await texts(page, "[data-lane=current] .card").toEqual([
      expect.stringMatching(/Only there.*builder in worktree side/s)
    ])
  })

  it("fits a narrow screen, and has a light and a dark theme", async () => {
    const long = "Unbroken".repeat(30)
    const project = await projectOf(
      { id: long, title: long, blocker: long },
      { id: "B", title: "很长的标题".repeat(30), depends_on: [long] },
      { id: "C", depends_on: ["B"] }
    )
    const { url } = await boardOf(project)
    const overflow = (element) => element.scrollWidth - element.clientWidth
    const isDark = () => Number(/\d+/.exec(getComputedStyle(document.documentElement).backgroundColor)) < 128
    for (const colorScheme of ["light", "dark"]) {
      const page = await visit(url, { viewport: narrow, colorScheme })
      await lane(page, "waiting").toEqual(["B", "C"])
      expect(await page.locator("html").evaluate(overflow)).toBe(0)
      expect(await page.evaluate(isDark)).toBe(colorScheme === "dark")
      await page.getByRole("button", { name: "Switch between light and dark" }).click()
      expect(await page.evaluate(isDark)).toBe(colorScheme !== "dark")
      await page.locator("[data-lane=blocked] .card").click()
      await page.locator(".context").waitFor()
      for (const part of [".sheet", ".graph"]) expect(await page.locator(part).evaluate(overflow)).toBe(0)
    }
  })

  it("draws a page of 15,000 items, finds any of them, and says what their snapshot leaves out", async () => {
    const project = folderWith()
    execFileSync(process.execPath, [join(repository, "bench/generate.mjs"), "awr-yaml", "15000", project.root])
    await project.spawn("init", "--accept")
    const timed = async (what, step) => {
      const from = performance.now()
      const result = await step()
      console.info(`${what}: ${Math.round(performance.now() - from)} ms`)
      return result
    }
    const { url } = await spawnBoard(project)
    const page = await visit(url)
    await page.locator(".card").first().waitFor()
    await timed("Loading", async () => (await page.reload(), page.locator(".card").first().waitFor()))
    expect(await page.locator("*").count()).toBeLessThan(1000)
    await page.locator("[data-lane=waiting] .more").click()
    await eventually(() => page.locator("[data-lane=waiting] .card").count()).toBe(55)
    await timed(
      "Searching",
      async () => (await page.fill("#search", "W-14999"), page.locator("[data-key=W-14999]").waitFor())
    )
    await timed("Opening an item", async () => (await page.keyboard.press("Enter"), page.locator(".context").waitFor()))

    const { out } = await timed("Saving", () => project.spawn("board", "--html", "board.html", "--json"))
    expect(out).toMatchObject({ work_total: 15_000, detailed: 300 })
    const file = await visit(`${pathToFileURL(out.path).href}#item=W-14999`)
    await texts(file, ".alert").toEqual([
      expect.stringMatching(/all 15,000 items.* only 300/),
      expect.stringContaining("leaves out")
    ])
    await texts(file, ".node .key").toContain("W-14999")
  })
})
