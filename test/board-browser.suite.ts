// The built program's board in a real Chromium.
import { execFileSync } from "node:child_process"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { describe, expect, it, vi } from "vitest"
import { busyShop } from "./support/board-shop.ts"
import { boardOf, spawnBoard } from "./support/board.ts"
import { lane, narrow, texts, useChromium } from "./support/browser.ts"
import { eventually, folderWith, minutes, projectOf, repository, worktreeOf } from "./support/project.ts"
import { addTax, shop, work } from "./support/proof.ts"

vi.setConfig({ testTimeout: 300_000, hookTimeout: 120_000 })

const visit = useChromium()

const focused = (page) =>
  eventually(() => page.evaluate(() => document.activeElement.dataset.key ?? document.activeElement.id))
const saved = async (project) => pathToFileURL((await project.json("board", "--html", "board.html")).path).href

describe("the board in Chromium", () => {
  it("shows needs, then work, then goals, and an item in full, served and saved alike", async () => {
    const busy = await busyShop()
    for (const url of [(await spawnBoard(busy)).url, await saved(busy)]) {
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
      await linked.locator(".node").first().waitFor()
      expect((await linked.locator(".node .key").allInnerTexts()).sort().join(" ")).toBe(
        "CART-1 CART-2 CART-3 CART-4 CART-5 CART-6 CART-7"
      )
      const { work_context } = await busy.json("context", "compile", "--work", "CART-2")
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
    await texts(page, ".need code").toEqual(["awr work release A"])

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
    await spawnBoard(project, "--port", new URL(url).port)
    await texts(page, "[role=alert]").toContainEqual(expect.stringContaining("has a new address"))
  })

  it("says in the header and in the item when it is not up to date, and recovers", async () => {
    const project = await shop()
    await work(project, "T1", addTax)
    const { control_url, signal } = await spawnBoard(project)
    const page = await visit(`${control_url}#item=T1`)
    const states = () => texts(page, ".link, .pinned .pill")
    await states().toEqual(["Live", "Verified"])

    const ledger = project.read("TODO.md")
    project.write("TODO.md", `<<<<<<< HEAD\n${ledger}=======\n>>>>>>> other\n`)
    await states().toEqual(["Not up to date", "Not up to date"])
    await texts(page, "dialog [role=alert]").toEqual([expect.stringContaining("TODO.md")])
    project.write("TODO.md", ledger)
    await states().toEqual(["Live", "Verified"])

    // The port still accepts connections, and nothing answers them.
    signal("SIGSTOP")
    await states().toEqual(["Not up to date", "Not up to date"])
    await texts(page, "dialog [role=alert]").toEqual([expect.stringContaining("does not answer")])
    signal("SIGCONT")
    await states().toEqual(["Live", "Verified"])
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

  it("opens the first result after Down and Enter, and a search hides no question", async () => {
    const project = await projectOf(
      { id: "A", title: "Tax", depends_on: ["B"] },
      { id: "B", title: "Tax rate" },
      { id: "C" }
    )
    const page = await visit((await boardOf(project)).url)
    for (const [query, found] of [
      ["tax", ["A", "B"]],
      ["rate", ["B"]]
    ]) {
      await page.fill("#search", query)
      await page.keyboard.press("ArrowDown")
      await page.keyboard.press("Enter")
      await texts(page, ".pinned .key").toEqual([found[0]])
      await texts(page, ".card .key").toEqual(found)
      await page.keyboard.press("Escape")
      await focused(page).toBe(found[0])
    }
    await project.as("painter").json("start", "C")
    await project.as("painter").json("save", "--next", "Wait", "--ask", "Which colour?")
    await texts(page, ".need .what").toEqual([expect.stringMatching(/Which colour\?.*asked by painter/s)])
  })

  it("draws the dependency that is still open among many, and an optional one dashed", async () => {
    const finished = Array.from({ length: 9 }, (_, at) => ({ id: `D${at}`, status: "done" }))
    const depends_on = [...finished.map(({ id }) => id), "OPEN", { id: "NICE", required: false }]
    const project = await projectOf(...finished, { id: "OPEN" }, { id: "NICE" }, { id: "A", depends_on })
    for (const url of [(await boardOf(project)).url, await saved(project)]) {
      const page = await visit(`${url}#item=A`)
      await page.getByRole("link", { name: /^Depends on OPEN/ }).waitFor()
      await page.getByRole("link", { name: /^Can do without NICE/ }).waitFor()
      const dashes = await page
        .locator(".edge")
        .evaluateAll((all) => all.map((it) => getComputedStyle(it).strokeDasharray))
      expect(dashes.filter((dash) => dash !== "none")).toHaveLength(1)
      await page.getByText("3 more next to this one are left out").waitFor()
    }
  })

  it("keeps a key whole and the item in sight beside a long holder's name on a phone", async () => {
    const project = await projectOf({ id: "CART-1234" })
    await project.as("a-very-long-name-".repeat(7)).json("start", "CART-1234")
    const page = await visit(`${(await boardOf(project)).control_url}#item=CART-1234`, { viewport: narrow })
    await page.locator(".lead .holder").waitFor()
    expect(await page.locator(".pinned .key").evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0)
    for (const part of [".pinned", ".lead .holder", ".card .holder"])
      expect((await page.locator(part).boundingBox()).height).toBeLessThan(60)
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

  it("fits a narrow screen, and remembers a light or a dark theme", async () => {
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
      await page.reload()
      expect(await page.evaluate(isDark)).toBe(colorScheme !== "dark")
      await page.locator("[data-lane=blocked] .card").click()
      await page.locator(".graph").waitFor()
      for (const part of [".sheet", ".graph"]) expect(await page.locator(part).evaluate(overflow)).toBe(0)
    }
  })

  it("draws a page of 15,000 items, finds any of them, and says what their snapshot leaves out", async () => {
    const project = folderWith()
    execFileSync(process.execPath, [join(repository, "bench/generate.mjs"), "awr-yaml", "15000", project.root])
    await project.spawn("init", "--accept")
    const { url } = await spawnBoard(project)
    const page = await visit(url)
    await page.locator(".card").first().waitFor()
    const fetched = () => performance.getEntriesByType("resource").reduce((sum, it) => sum + it.decodedBodySize, 0)
    expect(await page.evaluate(fetched)).toBeLessThan(100_000)
    expect(await page.locator("*").count()).toBeLessThan(1000)
    await page.locator("[data-lane=waiting] .more").click()
    await eventually(() => page.locator("[data-lane=waiting] .card").count()).toBe(55)
    await page.fill("#search", "W-14999")
    await page.keyboard.press("Enter")
    await texts(page, ".context").toEqual([expect.stringContaining("W-14999")])

    const { out } = await project.spawn("board", "--html", "board.html", "--json")
    expect(out).toMatchObject({ work_total: 15_000, detailed: 300 })
    const file = await visit(`${pathToFileURL(out.path).href}#item=W-14999`)
    await texts(file, ".alert").toEqual([
      expect.stringMatching(/all 15,000 items.* only 300/),
      expect.stringContaining("leaves out")
    ])
    await texts(file, ".node .key").toContain("W-14999")
  })
})
