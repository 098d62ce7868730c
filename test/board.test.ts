import { readdirSync } from "node:fs"
import { request } from "node:http"
import { describe, expect, it } from "vitest"
import { fakeSupervisor } from "../src/layers/Test.ts"
import { boardOf } from "./support/board.ts"
import { folderWith, minutes, projectOf, projectWith } from "./support/project.ts"

const faking = (project) => project.with({ edges: { supervisor: fakeSupervisor(([name]) => Number(name === "fail")) } })
const needsOf = ({ needs }) => needs.map(({ kind, command }) => [kind, command])
const frozenIn = (html) => JSON.parse(/<script type="application\/json" id="frozen">(.*?)<\/script>/s.exec(html)[1])

describe("the board", () => {
  it("lists what needs a person with its command, and drops each once it is dealt with", async () => {
    const ids = ["ASK", "FAIL", "QUIET"].map((id) => ({ id }))
    const project = faking(
      await projectOf(
        ...ids,
        { id: "STUCK", blocker: "No key" },
        { id: "BARE", goal: undefined },
        { id: "LOST", depends_on: ["GONE"] },
        { id: "LATER", depends_on: ["ASK"] }
      )
    )
    for (const { id } of ids) await project.as(id).json("start", id)
    await project.as("ASK").json("save", "--next", "Wait", "--ask", "Which rate?")
    const board = await boardOf(project)
    const { version } = await board.pulse()
    expect((await fetch(`${board.url}pulse?known=${version}`)).status).toBe(204)

    project.time.advance(minutes(31))
    expect((await board.pulse()).version).not.toBe(version)
    await project.as("FAIL").refusal("verify", "--", "fail")
    const pulse = await board.pulse()
    expect(needsOf(pulse)).toEqual([
      ["question", 'awr answer ASK "…"'],
      ["blocker", "awr work unblock STUCK"],
      ["failed_run", "awr execution show verify-1"],
      ["silent_holder", "awr work release QUIET"],
      ["gap", "awr intake inspect"]
    ])
    expect(pulse.cards.map(({ key, lane, holder }) => [key, lane, holder.name, holder.presence])).toEqual([
      ["ASK", "waiting", "ASK", "silent"],
      ["FAIL", "current", "FAIL", "active"],
      ["QUIET", "current", "QUIET", "silent"]
    ])

    await project.json("answer", "ASK", "Seven")
    await project.as("FAIL").json("verify", "--", "pass")
    await project.as("heir").json("start", "QUIET", "--take-over")
    await project.json("work", "unblock", "STUCK")
    // The blocker's command leaves the work to the agents.
    await project.as("next").json("start", "STUCK")
    // The answer took away that holder's reason for silence.
    expect(needsOf(await board.pulse())).toEqual([
      ["silent_holder", "awr work release ASK"],
      ["gap", "awr intake inspect"]
    ])
  })

  it("counts verified work apart from declared, and ticks only its criteria", async () => {
    const project = faking(
      await projectOf({ id: "A" }, { id: "B", status: "done" }, { id: "C" }, { id: "D", status: "cancelled" })
    )
    await project.json("start", "A")
    await project.json("verify", "--", "pass")
    await project.json("done", "--check", "1=Saw it")
    const board = await boardOf(project)
    expect((await board.plan()).goals).toEqual([
      { key: "G", title: "Ship it", verified: 1, confirmed: 0, declared: 1, open: 1 }
    ])
    expect(await board.item("A")).toMatchObject({
      criteria: [{ text: "A works", verified: true, seen: "Saw it" }],
      evidence: [{ command: "pass", level: "locally verified" }],
      runs: [{ status: "succeeded" }]
    })
    expect((await board.item("B")).criteria).toEqual([{ text: "B works", verified: false, seen: null }])
    project.edit("work-ledger.yaml", "A works", "A flies")
    expect((await board.plan()).goals).toMatchObject([{ verified: 0, declared: 2 }])
  })

  it("shows the context that the holder gets, and records nothing by looking", async () => {
    const project = await projectOf({ id: "A" })
    await project.as("builder").json("start", "A")
    project.edit("work-ledger.yaml", "A works", "A flies")
    const { project_revision } = await project.json("status")
    project.time.advance(minutes(5))
    const board = await boardOf(project)
    const [{ context }] = await Promise.all([board.item("A"), board.pulse(), board.plan()])
    await project.json("board", "--html", "board.html")
    expect((await project.json("status")).project_revision).toBe(project_revision)
    // SQLite removes these files when the last connection closes.
    expect(readdirSync(`${project.root}/.awr`).filter((name) => name.endsWith("-wal"))).toEqual([])

    const { rendered_context, token_estimate } = (await project.as("builder").json("start")).context.work_context
    expect(context).toMatchObject({
      text: rendered_context,
      tokens: token_estimate,
      reader: "builder",
      terms_changed: true
    })
  })

  it("says what cannot be read, and recovers", async () => {
    const project = await projectOf({ id: "A" })
    const board = await boardOf(project)
    expect((await board.item("GONE")).message).toBe("GONE is not in this checkout's ledger.")
    project.edit("work-ledger.yaml", "work_items:", "<<<<<<< HEAD\nwork_items:")
    expect((await board.pulse()).problems).toMatchObject([{ message: expect.stringMatching(/^work-ledger.yaml:3/) }])
    expect((await board.plan()).cards).toMatchObject([{ key: "A" }])
    project.edit("work-ledger.yaml", "<<<<<<< HEAD\n", "")
    expect((await board.pulse()).problems).toEqual([])
    project.write(".awr/journal.db", "no database ".repeat(100))
    expect(await board.pulse()).toMatchObject({ code: "Storage", message: expect.stringContaining("journal") })
  })

  it("answers only a GET, to a loopback name, at its own random path", async () => {
    const project = await projectOf({ id: "A" })
    const { url } = await boardOf(project)
    const { origin, port } = new URL(url)
    const status = (address, options) =>
      new Promise((resolve) => request(address, options, (it) => resolve(it.resume().statusCode)).end())
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{32}\/$/)
    expect(await status(url, { headers: { Host: "localhost:9" } })).toBe(200)
    for (const Host of ["example.test", "localhost.example.test"])
      expect(await status(url, { headers: { Host } })).toBe(403)
    expect(await status(url, { method: "POST" })).toBe(405)
    for (const other of [
      origin,
      `${origin}/${"0".repeat(32)}/pulse`,
      `${url}other`,
      `${url}Plan`,
      `${url}plan/`,
      url.slice(0, -1)
    ])
      expect(await status(other, {})).toBe(404)
    for (const [path, type] of [
      ["", "text/html"],
      ["plan", "application/json"],
      ["other", "text/plain"]
    ]) {
      expect(Object.fromEntries((await fetch(url + path)).headers)).toMatchObject({
        "content-type": `${type}; charset=utf-8`,
        "cache-control": "no-store",
        "content-security-policy": "frame-ancestors 'none'",
        "x-content-type-options": "nosniff"
      })
    }
    expect((await project.refusal("board", "--port", port)).message).toContain(`Cannot listen on 127.0.0.1:${port}`)
    expect((await folderWith().refusal("board")).code).toBe((await folderWith().refusal("status")).code)
  })

  it("acts only at the address for a person, and only for its own page", async () => {
    const project = await projectOf({ id: "A" })
    const { url, control_url, item } = await boardOf(project)
    const [{ kind, seen }] = (await item("A")).offers
    const post = (address, headers = {}, body = JSON.stringify({ kind, seen, work: "A" })) =>
      new Promise((resolve) => {
        const options = { method: "POST", headers: { "Content-Type": "application/json", ...headers } }
        request(`${address}act`, options, (it) => resolve(it.resume().statusCode)).end(body)
      })
    expect(await (await fetch(url)).text()).not.toContain(new URL(control_url).pathname.slice(1, -1))
    expect(await post(url)).toBe(405)
    for (const headers of [{ Origin: "http://example.test" }, { Origin: "null" }, { Host: "example.test" }])
      expect(await post(control_url, headers)).toBe(403)
    expect(await post(control_url, { "Content-Type": "text/plain" })).toBe(415)
    for (const body of ["{", "null", JSON.stringify({ kind: "verify", seen, work: "A" })])
      expect(await post(control_url, {}, body)).toBe(400)
    expect((await project.json("work", "show", "A")).work.status).toBe("ready")
    expect(await post(control_url, { Origin: new URL(url).origin })).toBe(200)
    expect((await project.json("work", "show", "A")).work.status).toBe("cancelled")

    for (const other of [await boardOf(project, "--read-only"), await boardOf(project.as("builder"))])
      expect(other.control_url).toBeUndefined()
  })

  it("in a file replaces only an earlier board, and keeps text as text", async () => {
    const title = "</script><!-- <script> $& 标题"
    const project = await projectWith({
      "work-ledger.yaml": `work_items:\n  - { id: A, status: ready, title: "${title}" }\n`
    })
    project.write("notes.html", "<!doctype html>Mine")
    for (const path of ["notes.html", ".awr"])
      expect((await project.refusal("board", "--html", path)).code).toBe("SourceConflict")
    expect((await project.refusal("board", "--html", ".")).hint).toMatch(/--html \S+board\.html$/)
    expect(project.read("notes.html")).toBe("<!doctype html>Mine")

    await project.text("board", "--html", "out/board.html")
    expect(frozenIn(project.read("out/board.html")).items[0].context.tokens).toBeGreaterThan(0)
    project.edit("work-ledger.yaml", "ready", "done")
    expect(await project.json("board", "--html", "out/board.html")).toMatchObject({ work_total: 1, detailed: 1 })
    expect(frozenIn(project.read("out/board.html")).plan.cards).toMatchObject([{ title, lane: "done" }])
  })
})
