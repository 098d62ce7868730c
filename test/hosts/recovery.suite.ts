import { mkdtempSync, rmSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it, onTestFinished } from "vitest"
import { eventually, ledgerOf, projectAt, projectWith, temporaryFolder } from "../support/project.ts"
import { awr, converse, hosts, installed } from "./hosts.js"

const english = {
  goal: "Customers pay the right amount",
  rule: "Never round per item",
  criterion: "The total includes tax",
  next: "Make the tax test pass",
  loop: "Ask about refunds",
  job: "Build the price list"
}
const chinese = {
  goal: "顾客支付正确的金额",
  rule: "绝不逐项四舍五入",
  criterion: "总价包含税款",
  next: "让税款测试通过",
  loop: "询问退款事宜",
  job: "生成价格清单"
}

const manyRules = (count) =>
  Array.from(
    { length: count },
    (_, at) => `# Rule ${at}\n\n${"Always keep the house in order. ".repeat(15)}End of rule ${at}.\n`
  ).join("\n")

const projectFor = (facts, moreRules = "") =>
  projectWith({
    "work-ledger.yaml": ledgerOf({ id: "A", acceptance: [facts.criterion] }, { id: "B" }).replace(
      "Ship it",
      facts.goal
    ),
    "RULES.md": `# Money\n\n${facts.rule}\n\n${moreRules}`
  })

/** Waits for a file named `go`, and gives up by itself if a test fails before that. */
const job = ["timeout", "100", "sh", "-c", "until [ -e go ]; do sleep 0.1; done"]

const afterCompaction = async (client, project, facts) => {
  const { shell, compaction } = hosts[client]
  const commands = [
    ["start"],
    ["save", "--next", facts.next, "--open-loop", facts.loop],
    ["execution", "run", "--key", "prices", "--purpose", facts.job, "--", ...job]
  ]
  // Their output is thrown away, so that the hook is the only way for a fact to reach the model.
  const steps = commands.map((args) => shell(`${awr(...args)} > /dev/null`))
  const requests = await converse(client, await installed(client, project), [...steps, ...compaction])
  project.write("go", "")
  await eventually(async () => (await project.json("execution", "inspect", "prices")).observation.status).toBe(
    "succeeded"
  )
  expect(requests[0]).toContain("This conversation has taken none yet.")
  expect(requests.at(-1)).toContain("MOCK-SUMMARY")
  return requests.at(-1)
}

const expectFacts = (request, facts) => {
  for (const line of [
    `- ${facts.goal} (active)`,
    `[hard] Money: ${facts.rule}`,
    `1. ${facts.criterion}`,
    `Next action: ${facts.next}`,
    `Open loops:\n1. ${facts.loop}`,
    `do not start it again: ${facts.job}`,
    "prices  running"
  ]) {
    expect(request).toContain(line)
  }
}

describe.each(["codex", "claude"])("the real %s", { timeout: 120_000 }, (client) => {
  const { shell, tool } = hosts[client]

  it.each([
    ["English", english],
    ["Chinese", chinese]
  ])("holds all six kinds of fact after a compaction, in %s", async (_language, facts) => {
    expectFacts(await afterCompaction(client, await projectFor(facts), facts), facts)
  })

  it("holds them with 30 KB of hard rules, and all of those", async () => {
    expect(manyRules(60).length).toBeGreaterThan(30_000)
    const request = await afterCompaction(client, await projectFor(english, manyRules(60)), english)
    expectFacts(request, english)
    expect(new Set(request.match(/End of rule \d+\./g)).size).toBe(60)
  })

  it("past the ceiling is told first what is missing", async () => {
    const request = await afterCompaction(client, await projectFor(english, manyRules(120)), english)
    expectFacts(request, english)
    const [, missing] = /THIS CONTEXT IS INCOMPLETE.*Missing: (\d+) of the 121 lines under "Rules".*`awr start`/.exec(
      request
    )
    expect(Number(missing) + new Set(request.match(/End of rule \d+\./g)).size).toBe(120)
  })

  it("is one caller over MCP and in its shell, and a second conversation carries on with a bare start", async () => {
    const project = await installed(client, await projectFor(english))
    const first = await converse(client, project, [
      tool("awr_start"),
      shell(awr("save", "--next", "From the shell")),
      tool("awr_save", { next: "From the tool", did: "Both" })
    ])
    expect(first.at(-1)).toMatch(/Started A\.[^]*Saved A\.[^]*Saved A\./)
    const second = await converse(client, project, [shell(awr("start"))])
    expect(second[0]).toContain("whose conversation has ended")
    expect(second.at(-1)).toMatch(/Continuing A\.[^]*Next action: From the tool/)
    expect((await project.json("client", "show", "--client", client)).clients[0].last_event.name).toBe("SessionEnd")
  })

  it("passes AWR_JOURNAL on to the hooks, the shell and the MCP server", async () => {
    const project = await installed(client, await projectFor(english))
    const env = { AWR_JOURNAL: join(temporaryFolder(), "journal.db") }
    await converse(client, project, [tool("awr_start"), shell(awr("save", "--next", "Shared"))], { env })
    const shared = project.with({ env })
    expect((await shared.json("work", "show", "A")).checkpoint.next_action).toBe("Shared")
    expect((await shared.json("client", "show", "--client", client)).clients[0].last_event.name).toBe("SessionEnd")
    expect((await project.json("session", "list")).total).toBe(0)
  })
})

describe("inside Codex's workspace-write sandbox", { timeout: 120_000 }, () => {
  const task = [
    ["start"],
    ["save", "--next", "Finish"],
    ["execution", "run", "--key", "k", "--purpose", "p", "--", "true"],
    ["verify", "--", "true"],
    ["done", "--check", "1=Seen"]
  ]
  const steps = task.map((args) => hosts.codex.shell(awr(...args)))

  const expectDone = async (project, options) => {
    const requests = await converse("codex", project, steps, { sandbox: "workspace-write", ...options })
    expect(requests.at(-1)).toMatch(/Saved A\.[^]*the key is unused[^]*--wait[^]*A is completed, verified by: true/)
    expect((await project.json("work", "show", "A")).work).toMatchObject({
      raw_status: "completed",
      completion: "verified"
    })
  }

  it("a task goes from start to done, and a detached run is refused in time", async () => {
    await expectDone(await installed("codex", await projectFor(english)))
  })

  it("so it does in a linked worktree, once the journal's folder is a writable root", async () => {
    // The sandbox can always write the usual temporary folder, which would prove nothing.
    const outside = mkdtempSync("/var/tmp/awr-hosts-")
    onTestFinished(() => rmSync(outside, { recursive: true, force: true }))
    const main = projectAt(mkdtempSync(join(outside, "main-")))
    main.write("work-ledger.yaml", ledgerOf({ id: "A" }))
    await main.json("init", "--accept")
    await installed("codex", main)
    for (const words of [
      ["add", "-A"],
      ["commit", "-m", "Begin"],
      ["worktree", "add", join(outside, "other")]
    ])
      main.git(...words)
    const other = projectAt(join(outside, "other"))

    const refused = await converse("codex", other, steps.slice(0, 1), {
      sandbox: "workspace-write",
      trusted: main.root
    })
    expect(refused.at(-1)).toMatch(new RegExp(`Cannot use the journal at ${main.root}[^]*AWR_JOURNAL`))
    await other.json("client", "install", "--client", "codex", "--accept")
    await expectDone(other, { trusted: main.root })
  })
})
