// The board in Chromium, on a journal in PostgreSQL.
import { expect, it } from "vitest"
import { spawnBoard } from "../support/board.ts"
import { act, begin, lane, send, texts, useChromium } from "../support/browser.ts"
import { cloneOf, originOf, usePostgres } from "./server.ts"

const server = usePostgres()
const visit = useChromium()

it("two people act from two clones, and their pages outlast a crash of the server", { timeout: 300_000 }, async () => {
  const origin = await originOf({ id: "A" }, { id: "B" })
  const builder = cloneOf(origin, server, "runner").as("builder")
  const pageOf = async (name) => {
    const clone = cloneOf(origin, server, name)
    return visit((await spawnBoard({ ...clone, env: { ...clone.env, USER: name } })).control_url)
  }
  await builder.spawn("start", "A")
  const [ann, bo] = [await pageOf("ann"), await pageOf("bo")]
  await builder.spawn("save", "--next", "Wait", "--ask", "Which rate?")

  await begin(ann, "Answer", "Seven")
  await begin(bo, "Answer", "Nineteen")
  await Promise.all([send(ann), send(bo)])
  const told = await Promise.all([ann, bo].map((page) => page.locator(".done p, .action strong").innerText()))
  const winner = told.findIndex((text) => text.startsWith("Answered by"))
  expect(told[1 - winner]).toMatch(winner === 0 ? /ann.*: Seven$/ : /bo.*: Nineteen$/)
  for (const page of [ann, bo]) await page.keyboard.press("Escape")

  await server.crash()
  await texts(ann, ".link").toEqual(["Not up to date"])
  await server.start()
  await texts(ann, ".link").toEqual(["Live"])
  await ann.locator("[data-key=A]").click()
  await act(ann, "Release")
  await texts(bo, ".holder .name").toEqual([])
  await lane(bo, "ready").toContain("B")
  expect((await builder.as("heir").spawn("start", "A")).code).toBe(0)
})
