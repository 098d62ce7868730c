// A model that saves once and then forgets to, in every host that runs against the scripted model.
import { describe, expect, it } from "vitest"
import { eventually } from "../support/project.ts"
import { awr, committed, converse, hosts, overLimit } from "./hosts.js"

/** Neither the commit's subject nor a line count is in the command, so only AWR can have told the model. */
const unsavedWork = [
  "echo tax > tax.js && git add tax.js",
  'git -c user.name=T -c user.email=t@example.com commit -qm "$(echo ADD TAX | tr A-Z a-z)"',
  "seq 3 > refund.js"
].join(" && ")

const count = (text, part) => text.split(part).length - 1
const sentBack = "AWR: A has unsaved work (1 commit, 2 changed files). Before you stop"

const expectToldOnce = (request) => {
  expect(request).toMatch(
    /Next action: Write the tax[^]*Commit \w+ add tax\n- Changed: tax.js \+1 -0, refund.js \+3 -0/
  )
  expect(count(request, "## Since the last save")).toBe(1)
}

const expectOneAgent = async (project, client) => {
  const { sessions } = await project.json("session", "list")
  expect(sessions).toMatchObject([{ agent_id: client, caller: { kind: "conversation" } }])
}

const forgetful = ({ shell, tool }) => [
  shell(awr("start")),
  tool("awr_save", { next: "Write the tax" }),
  shell(unsavedWork)
]

describe.each(Object.keys(hosts))("the real %s", { timeout: 180_000 }, (client) => {
  const host = hosts[client]

  it("is one agent over MCP and in its shell, is told its unsaved work after a compaction, and is sent back once", async () => {
    const project = await committed([client], "--insist")
    // Gemini CLI has no event after a compaction. The next prompt is told, and here that is the one that sends it back.
    const [firstStop, told] = client === "gemini" ? [{ inputTokens: overLimit }, -2] : [{}, -3]
    let stoppedAt = Infinity
    const secondStop = () => ((stoppedAt = Date.now()), { text: "Stopping again" })
    const lastEvent = async () => (await project.json("client", "show", "--client", client)).clients[0].last_event
    const until = () => eventually(async () => (await lastEvent()).at > stoppedAt).toBe(true)
    // A tool call between the stops makes some hosts forget that they have been sent back.
    const ending = [{ text: "Stopping", ...firstStop }, host.shell("true"), secondStop]
    const steps = [...forgetful(host), ...host.compaction, ...ending]
    const requests = await converse(client, project, steps, { until })

    expect(count(requests[0], "This conversation has taken none yet.")).toBe(1)
    await expectOneAgent(project, client)
    expect(requests).toHaveLength(steps.length)
    expect(requests.at(told)).toContain("MOCK-SUMMARY")
    expectToldOnce(requests.at(told))
    // Claude Code gives the model the reason in two messages.
    const copies = client === "claude" ? 2 : 1
    expect(requests.slice(-3).map((request) => count(request, sentBack))).toEqual([0, copies, copies])
  })
})

describe.each(["gemini", "copilot", "opencode"])("a second conversation in %s", { timeout: 180_000 }, (client) => {
  it("is told what the first left unsaved, and carries on with a bare start", async () => {
    const project = await committed([client])
    const { shell, tool } = hosts[client]
    expect(await converse(client, project, forgetful(hosts[client]))).toHaveLength(4)
    const steps = [shell(awr("start")), shell(awr("save", "--next", "Refunds")), tool("awr_save", { next: "Tests" })]
    const requests = await converse(client, project, steps)

    expect(requests[0]).toContain("whose conversation has ended")
    expectToldOnce(requests[1])
    expect(requests[3]).toMatch(/Continuing A\.[^]*Saved A\.[^]*Saved A\./)
  })
})

describe("the real Copilot, which also runs Claude Code's hooks", { timeout: 180_000 }, () => {
  it.each([[["claude"]], [["claude", "copilot"]]])("with %j installed is answered once", async (clients) => {
    const project = await committed(clients, "--insist")
    const steps = [...forgetful(hosts.copilot), { text: "FIRST STOP" }, { text: "SECOND STOP" }]
    const requests = await converse("copilot", project, steps)

    expect(count(requests[0], "This conversation has taken none yet.")).toBe(1)
    await expectOneAgent(project, "copilot")
    expect([requests.length, count(requests.at(-1), sentBack)]).toEqual([steps.length, 1])
  })
})
