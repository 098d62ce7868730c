// What a person does on the board, in a real Chromium.
import { describe, expect, it, vi } from "vitest"
import { fakeClock } from "../src/layers/Test.ts"
import { busyShop } from "./support/board-shop.ts"
import { boardOf, spawnBoard } from "./support/board.ts"
import { accessibilityFaults, act, begin, lane, narrow, send, texts, useChromium, wide } from "./support/browser.ts"
import { projectOf } from "./support/project.ts"
import { addTax, dropTaxTest, finish, shop, shown, work } from "./support/proof.ts"

vi.setConfig({ testTimeout: 300_000 })

const visit = useChromium()

// In the test's own process, a board that waits for a lock would stall the agent that holds it.
const controlOf = async (project, hash = "") => visit((await spawnBoard(project)).control_url + hash)
const onRealTime = async (made) => (await made).with({ time: fakeClock(Date.now()) })
const person = (project, name) => project.with({ env: { USER: name } })
const refusal = (page) => texts(page, ".action [role=alert]")
const typed = (page) => page.locator(".action").getByRole("textbox").first().inputValue()

const asking = async (...questions) => {
  const project = await onRealTime(projectOf({ id: "A" }))
  await project.as("builder").json("start", "A")
  for (const question of questions) await project.as("builder").json("save", "--next", "Wait", "--ask", question)
  return project
}

const heldForReview = async () => {
  const project = await onRealTime(shop())
  await work(project.as("builder"), "T1", () => (addTax(project), dropTaxTest(project)))
  return project
}

describe("acting on the board", () => {
  it("answers the second of two questions, refuses a placeholder in place, and corrects an answer", async () => {
    const project = await asking("Which rate?", "Which currency?")
    const page = await controlOf(project)
    await begin(page, "Answer Which currency?", "…")
    await send(page)
    await refusal(page).toHaveLength(1)
    expect(await typed(page)).toBe("…")
    await page.getByLabel("Your answer").fill("Euro")
    await page.keyboard.press("Control+Enter")
    await texts(page, ".need .what p").toEqual(["Which rate?"])
    await texts(page, ".done p").toEqual([expect.stringMatching(/^Answered by tester.*Which currency\?/)])

    await page.locator(".need a").click()
    await act(page, "Correct Which currency?", "Yuan")
    await texts(page, ".answers li > div:first-child").toEqual([expect.stringMatching(/builder asked.*tester.*Yuan/s)])
    expect(await project.as("builder").text("start")).toMatch(/Which currency\?\s+Answer: Yuan/)
  })

  it("shows a concern at its line, sends the work back, and then approves it", async () => {
    const project = await heldForReview()
    const page = await controlOf(project, "#item=T1")
    await texts(page, ".code:has(+ .concern) code").toEqual(['test("charges tax", () => {'])
    await texts(page, ".file summary code").toEqual(["till.test.js", "src/tax.js"])
    await act(page, "Send back", "Say why the test goes")
    expect(await project.as("builder").text("start")).toContain("Say why the test goes")
    await finish(project.as("builder"))
    await texts(page, ".sheet .need .pill").toEqual(["Review"])
    await act(page, "Approve")
    await texts(page, ".pinned .pill").toEqual(["Verified"])
    expect((await shown(project, "T1")).review).toMatchObject({
      state: "approved",
      by: { kind: "person", name: "tester" }
    })
  })

  it("unblocks and releases work for the next agent, and cancels and reopens it", async () => {
    const project = await onRealTime(shop())
    await project.as("first").json("start", "T1")
    await project.as("first").json("stop", "--blocked", "No rate")
    const page = await controlOf(project)
    await act(page, "Unblock T1", "Use seven percent")
    expect(await project.as("second").text("start", "T1")).toContain("Use seven percent")
    await page.locator("[data-key=T1]", { hasText: "second" }).click()
    await act(page, "Release")
    await texts(page, ".lead .holder").toEqual([])
    await act(page, "Cancel", "No tax here")
    await lane(page, "dropped").toEqual(["T1"])
    await act(page, "Reopen")
    await lane(page, "ready").toContain("T1")
    await project.as("third").json("start", "T1")
  })

  it("adds a task, and keeps what was typed through a refusal and a reload", async () => {
    const project = await onRealTime(shop())
    const page = await controlOf(project)
    await begin(page, "Add a task", "Round $(totals)")
    await page.getByLabel("Criteria").fill("Half goes up\n\nCents stay whole")
    await page.getByLabel("Keys").fill("T99")
    await send(page)
    await refusal(page).toEqual([expect.stringContaining("T99")])
    await page.reload()
    await begin(page, "Add a task")
    await page.getByLabel("Keys").fill("T1, T3")
    await send(page)
    await texts(page, "[data-lane=waiting] .title").toContain("Round $(totals)")
    expect(project.read("TODO.md")).toMatch(/Round \$\(totals\).*T1, T3.*Half goes up.*Cents stay whole/s)
    await begin(page, "Add a task")
    expect(await typed(page)).toBe("")
  })

  it("tells the second of two people that the first has answered, and keeps their text for a correction", async () => {
    const project = await asking("Which rate?")
    const [ann, bo] = [await controlOf(person(project, "ann")), await controlOf(person(project, "bo"), "#item=A")]
    await begin(bo, "Answer", "Nineteen")
    await act(ann, "Answer", "Seven")
    await texts(bo, ".need").toEqual([])
    await send(bo)
    await refusal(bo).toEqual([expect.stringContaining("ann has answered this meanwhile: Seven")])
    await bo.keyboard.press("Escape")
    await begin(bo, "Correct")
    expect(await typed(bo)).toBe("Nineteen")
  })

  it("gives no approval to a proof that came after the form was opened", async () => {
    const project = await heldForReview()
    const [ann, bo] = [await controlOf(person(project, "ann")), await controlOf(person(project, "bo"))]
    await begin(bo, "Approve")
    await act(ann, "Send back", "Keep the test")
    await work(project.as("builder"), "T1", () => project.write("src/more.js", "export {}\n"))
    await send(bo)
    await refusal(bo).toEqual([expect.stringContaining("T1 has changed meanwhile")])
    expect((await shown(project, "T1")).review.state).toBe("waiting")
  })

  it("says when an action got no answer, and does it once however often it is sent", async () => {
    const project = await onRealTime(shop())
    const { control_url, signal } = await spawnBoard(project)
    const page = await visit(control_url)
    await begin(page, "Add a task", "Sweep up")
    signal("SIGSTOP")
    await send(page)
    await refusal(page).toEqual([expect.stringContaining("does not answer")])
    await page.getByText("may or may not have been done").waitFor({ timeout: 60_000 })
    signal("SIGCONT")
    await send(page)
    await texts(page, ".action").toEqual([])
    expect(project.read("TODO.md").match(/Sweep up/g)).toHaveLength(1)
  })

  it("offers commands and no buttons at the address that only reads", async () => {
    const page = await visit(`${(await boardOf(await asking("Which rate?"))).url}#item=A`)
    await page.locator(".context").waitFor()
    await texts(page, ".sheet .need code").toEqual(['awr answer A "…"'])
    await texts(page, ".link, .button").toEqual(["Live, read only"])
  })

  it("has nothing that axe-core objects to, at both widths and in both themes", async () => {
    const [busy, held] = [await boardOf(await busyShop()), await boardOf(await heldForReview())]
    for (const options of [
      { viewport: wide, colorScheme: "light" },
      { viewport: narrow, colorScheme: "dark" }
    ]) {
      const check = async (page, ready) => {
        await page.locator(ready).first().waitFor()
        expect(await accessibilityFaults(page)).toEqual([])
      }
      const page = await visit(busy.control_url, options)
      await check(page, ".goal")
      await page.getByRole("link", { name: "Report" }).click()
      await check(page, ".report li")
      const item = await visit(`${held.control_url}#item=T1`, options)
      await check(item, ".file .concern")
      await begin(item, "Send back", "Keep the test")
      await check(item, ".action")
    }
  })
})
