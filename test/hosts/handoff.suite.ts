import { dirname, join } from "node:path"
import { describe, expect, it, onTestFinished } from "vitest"
import { orchard, temporaryFolder } from "../support/project.ts"
import { appServer, assertLoopbackOnly, codexEnv } from "./clients.js"
import { awr, binOf, converse, hosts, installed } from "./hosts.js"
import { startMock } from "./model.js"

describe.each(["codex", "claude"])("the real %s", { timeout: 120_000 }, (client) => {
  it("is told to ask after the second compaction, not the first, and after a refusal not until the third", async () => {
    const { shell, compaction } = hosts[client]
    // Claude Code gives up on a conversation that fills its window again at once.
    const phase = [shell("true"), shell("true"), ...compaction]
    const check = shell(`echo "CHECK $(${awr("handoff", "check", "--at-boundary")} | tr '\\n' ' ')"`)
    const steps = [shell(awr("start")), ...phase, ...phase, shell(awr("handoff", "decline")), check, ...phase]
    const requests = await converse(client, await installed(client, await orchard()), steps)

    const [first, second] = [1 + phase.length, 1 + 2 * phase.length]
    expect(requests[first]).toMatch(/MOCK-SUMMARY/)
    expect(requests.slice(0, second).join()).not.toContain("ask the user:")
    expect(requests[second]).toMatch(
      /At the next natural phase boundary.*ask the user: "This conversation has been compacted twice\./
    )
    expect(requests[second + 2]).toContain("CHECK Compactions: 2 Do not ask (declined).")
    expect(requests.at(-1)).toMatch(
      /Before any further project work, ask the user: "This conversation has been compacted 3 times\./
    )
    expect(requests.at(-1)).toContain("awr-handoff")
  })
})

describe("a transfer through the real Codex", { timeout: 120_000 }, () => {
  it("creates no thread without consent, and with it exactly one, under the same title", async () => {
    assertLoopbackOnly()
    const project = await installed("codex", await orchard())
    const model = await startMock([
      { text: "An earlier answer" },
      { text: "What is the most important work to do next?" }
    ])
    onTestFinished(() => model.close())
    const env = codexEnv({ home: join(temporaryFolder(), "home"), project: project.root, url: model.url })
    const withServer = async (use) => {
      const server = await appServer(binOf("codex"), { cwd: project.root, env })
      return use(server).finally(server.close)
    }
    const threads = () =>
      withServer(async ({ call }) => (await call("thread/list", {})).data.map(({ id, name }) => ({ id, name })))
    const old = await withServer(async ({ call, next }) => {
      const { id: threadId } = (await call("thread/start", { cwd: project.root })).thread
      await call("thread/name/set", { threadId, name: "税款 work" })
      await Promise.all([
        next("turn/completed"),
        call("turn/start", { threadId, input: [{ type: "text", text: "OLD HISTORY" }] })
      ])
      return threadId
    })

    const agent = project.with({
      env: { ...env, PATH: `${dirname(binOf("codex"))}:${env.PATH}`, CODEX_THREAD_ID: old }
    })
    expect((await agent.spawn("handoff", "transfer", "--client", "codex")).code).toBe(1)
    expect(await threads()).toHaveLength(1)

    const { out, stderr } = await agent.spawn("handoff", "transfer", "--client", "codex", "--user-confirmed", "--json")
    expect(out, stderr).toMatchObject({
      title: "税款 work",
      first_answer: "What is the most important work to do next?",
      notes: []
    })
    expect((await threads()).filter(({ id }) => id !== old)).toEqual([{ id: out.thread_id, name: "税款 work" }])
    const sent = JSON.stringify(model.requests.at(-1).body.input)
    expect(sent).toMatch(/Use \$awr-handoff in resume mode.*Previous task title: 税款 work/)
    expect([sent.includes("OLD HISTORY"), sent.includes("Project handoff with AWR")]).toEqual([false, true])
  })
})
