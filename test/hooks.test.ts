import Sqlite from "better-sqlite3"
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it, onTestFinished } from "vitest"
import {
  atRevision,
  folderWith,
  labels,
  ledgerOf,
  minutes,
  orchard,
  projectWith,
  repository,
  scripted
} from "./support/project.ts"

const send = (project, client, payload, ...flags) =>
  project
    .with({ stdin: JSON.stringify({ session_id: "one", cwd: project.root, ...payload }) })
    .run("client", "hook", "--client", client, ...flags)

const contextOf = ({ out }) => out?.hookSpecificOutput?.additionalContext
const event = (hook_event_name, more) => ({ hook_event_name, ...more })
const afterCompaction = event("SessionStart", { source: "compact" })

const working = async (project) => {
  const agent = (await project).conversation("one")
  await agent.json("start")
  await agent.json("save", "--did", "Wrote the test", "--next", "Make it pass", "--open-loop", "Check the rounding")
  return agent
}

describe("the payloads that the real clients send", () => {
  it.each(["codex", "claude"])("are all accepted from %s, and answered as it accepts", async (client) => {
    const project = await working(orchard())
    const folder = join(repository, "fixtures/payloads", client)
    for (const name of readdirSync(folder)) {
      const payload = { ...JSON.parse(readFileSync(join(folder, name), "utf8")), session_id: "one", cwd: project.root }
      const { code, stdout, stderr, out } = await send(project, client, payload)
      expect([name, code, stderr]).toEqual([name, 0, ""])
      const hookEventName = payload.hook_event_name
      if (hookEventName === "SessionStart" || stdout !== "") {
        expect(["SessionStart", "UserPromptSubmit"]).toContain(hookEventName)
        expect(out).toEqual({
          continue: true,
          hookSpecificOutput: { hookEventName, additionalContext: expect.stringContaining("Make it pass") }
        })
      }
    }
    expect(readFileSync(join(project.root, ".awr/journal.db"), "latin1")).not.toMatch(/MOCK-SUMMARY|rollout-/)
  })
})

describe("context", () => {
  it("is verbatim after ten compactions, and adds no orders about Git", async () => {
    const project = await working(orchard())
    const given = []
    for (let round = 0; round < 10; round++) {
      for (const name of ["PreCompact", "PostCompact"]) await send(project, "codex", event(name))
      given.push(contextOf(await send(project, "codex", afterCompaction)))
    }
    for (const fact of [
      "Customers pay the right amount",
      "Never push, and never rewrite history.",
      "- Wrote the test",
      "Next action: Make it pass",
      "1. Check the rounding"
    ]) {
      expect(given.filter((text) => text.includes(fact))).toHaveLength(10)
    }
    expect(given[9].replace(/.*Never push.*/, "")).not.toMatch(/\b(git|commit|push)\b/i)
    expect((await project.json("client", "show")).binding.compactions).toBe(10)
  })

  it.each([
    [
      "codex",
      ["SessionStart", "UserPromptSubmit", "PreCompact", "PostCompact", "UserPromptSubmit", "UserPromptSubmit"],
      [0, 4]
    ],
    ["codex", ["SessionStart", "PreCompact", "PostCompact", "compact", "UserPromptSubmit"], [0, 3]],
    ["claude", ["SessionStart", "PreCompact", "compact", "PostCompact", "UserPromptSubmit"], [0, 2]],
    ["claude", ["UserPromptSubmit", "UserPromptSubmit"], [0]],
    ["kimi", ["SessionStart", "UserPromptSubmit", "PostCompact", "UserPromptSubmit", "UserPromptSubmit"], [1, 3]],
    ["generic", ["SessionStart", "PreCompact", "PostCompact", "UserPromptSubmit"], [0, 2]]
  ])("reaches %s once for each loss in %j", async (client, names, expected) => {
    const project = await working(orchard())
    const injected = []
    for (const [at, name] of names.entries()) {
      const { stdout } = await send(project, client, name === "compact" ? afterCompaction : event(name))
      if (stdout.includes("Make it pass")) injected.push(at)
    }
    expect(injected).toEqual(expected)
  })

  it("tells a conversation without work what is held, what is ready and how to start", async () => {
    const project = await projectWith({ "work-ledger.yaml": ledgerOf({ id: "A" }, { id: "B" }) })
    await project.as("ada").json("start")
    expect(contextOf(await send(project, "claude", event("SessionStart")))).toMatch(
      /Held \(1\):\n- A Do A, by ada\nReady \(1\):\n- B Do B\n.*`awr start \[KEY\]`[^\n]*$/
    )
  })

  const withRules = (count) => {
    const rules = Array.from(
      { length: count },
      (_, at) => `# Rule ${at}\n\n${"Always keep the house in order. ".repeat(15)}End ${at}.\n`
    )
    return working(projectWith({ "work-ledger.yaml": ledgerOf({ id: "A" }), "RULES.md": rules.join("\n") }))
  }

  it("holds all of 40 KB of rules under the limits that an install sets", async () => {
    const project = await withRules(82)
    expect(project.read("RULES.md").length).toBeGreaterThan(40_960)
    const parts = ["1", "2", "3", "4", "5"].map((part) => ["--part", part, "--parts", "5"])
    for (const [client, handlers] of Object.entries({ codex: [["--max-bytes", "64000"]], claude: parts })) {
      let text = ""
      for (const flags of handlers) text += contextOf(await send(project, client, afterCompaction, ...flags))
      expect(text.match(/End \d+\./g)).toHaveLength(82)
    }
  })

  it("comes whole in numbered parts where one handler cannot carry it", async () => {
    const project = await withRules(60)
    const parts = []
    for (const part of ["1", "2", "3", "4", "5"])
      parts.push(contextOf(await send(project, "claude", afterCompaction, "--part", part, "--parts", "5")))
    expect(parts.map((part) => part?.split("\n")[0])).toEqual([
      ...[1, 2, 3, 4].map((part) => `AWR context, part ${part} of 4:`),
      undefined
    ])
    expect(Math.max(...parts.map((part) => part?.length ?? 0))).toBeLessThanOrEqual(10_000)
    expect(parts.join("").match(/End \d+\./g)).toHaveLength(60)
  })

  it.each([
    ["codex", [], 10_000],
    ["claude", [], 10_000],
    ["codex", ["--max-bytes", "64000"], 64_000]
  ])("past the ceiling of %s %j says first what is missing, and keeps the rest", async (client, flags, bytes) => {
    const text = contextOf(await send(await withRules(120), client, afterCompaction, ...flags))
    const missing =
      /^AWR: THIS CONTEXT IS INCOMPLETE.*Missing: (\d+) of the 120 lines under "Rules"\..*`awr start`/.exec(text)
    expect(Number(missing[1]) + text.match(/End \d+\./g).length).toBe(120)
    expect(text).toMatch(/Ship it[^]*1\. A works[^]*Next action: Make it pass[^]*Check the rounding/)
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(bytes)
  })
})

describe("checkpoints by hooks", () => {
  it("are reused until something changes, and end nothing", async () => {
    const project = await working(orchard())
    const receipt = async (name) => (await send(project, "codex", event(name), "--json")).out.awr
    const first = await receipt("Stop")
    const revision = await atRevision(project)
    expect(first).toMatchObject({ checkpoint_saved: true, duplicate: false })
    expect(await receipt("Stop")).toMatchObject({
      checkpoint_saved: false,
      duplicate: true,
      checkpoint_id: first.checkpoint_id
    })
    expect(await atRevision(project)).toEqual(revision)

    await project.json("client", "progress", "--next-action", "Review", "--clear-open-loops")
    expect((await receipt("SessionEnd")).checkpoint_saved).toBe(true)
    expect(await project.json("client", "show")).toMatchObject({
      checkpoint: { next_action: "Review", open_loops: [] },
      last_event: { name: "SessionEnd" }
    })
    expect((await project.json("work", "show", "CART-2")).active_claims).toHaveLength(1)
  })

  it("do not swallow an answer that the model has not seen", async () => {
    const project = await working(orchard())
    await project.json("save", "--next", "Wait", "--ask", "Which rate?")
    await project.json("answer", "CART-2", "Seven")
    await send(project, "codex", event("PreCompact"))
    expect(await project.text("context", "bootstrap")).toContain("Answer: Seven")
  })
})

describe("a second conversation", () => {
  it("continues the work of one that has ended, with a bare start", async () => {
    const project = await working(orchard())
    await send(project, "codex", event("SessionEnd"))
    expect(await project.conversation("two").text("start")).toMatch(
      /^Continuing CART-2\.\n\n[^]*Next action: Make it pass/
    )
  })

  it("leaves alone one that was resumed, or whose hooks still fire", async () => {
    const project = await working(orchard())
    await send(project, "codex", event("SessionEnd"))
    project.time.advance(minutes(45))
    await send(project, "codex", event("UserPromptSubmit"))
    expect((await project.conversation("two").refusal("start", "CART-2")).message).toBe(
      "CART-2 is held by codex (conversation …one)."
    )
  })

  it("is bound to a session, to a predecessor, or by the hook's --work", async () => {
    const project = await orchard()
    const { session } = await scripted(project).json(
      "session",
      "start",
      ...labels("ada"),
      "--work",
      "CART-2",
      "--claim"
    )
    const bind = (id, ...flags) =>
      project.json("client", "bind", "--client", "generic", "--external-session", id, "--work", "CART-2", ...flags)
    const progress = ["client", "progress", "--client", "generic", "--external-session", "one", "--next-action", "Go"]
    expect((await project.refusal(...progress)).hint).toContain("client bind --client generic --external-session one")
    expect((await bind("one", "--session", session.id)).binding.session_id).toBe(session.id)
    expect(await project.text(...progress)).toContain("Next: awr client show --client generic --external-session one")
    expect((await project.conversation("one").json("save", "--next", "Go on")).checkpoint.session_id).toBe(session.id)

    const { binding } = await bind("two", "--from-session", session.id)
    expect((await bind("two", "--from-session", session.id)).binding).toEqual(binding)
    expect((await project.json("work", "show", "CART-2")).active_claims[0].session_id).toBe(binding.session_id)
    expect(
      contextOf(await send(project, "codex", event("SessionStart", { session_id: "three" }), "--work", "CART-3"))
    ).toContain("# CART-3:")
  })
})

describe("a hook never blocks or breaks its host", () => {
  it("on a bad payload, a bad flag, a foreign folder or no project", async () => {
    const project = await orchard()
    const empty = folderWith()
    const results = [
      await project.with({ stdin: "not json" }).run("client", "hook"),
      await send(project, "codex", { hook_event_name: 7 }),
      await send(project, "codex", event("Stop"), "--no-such-flag"),
      await send(project, "codex", event("SessionStart", { cwd: empty.root })),
      await send(empty, "claude", event("SessionStart"))
    ]
    expect(results.map(({ code, stdout, stderr }) => [code, stdout, stderr.startsWith("error: ")])).toEqual(
      Array(5).fill([0, "", true])
    )
    expect(readdirSync(empty.root)).toEqual([])
  })

  it.each([
    [["--client"], "--client needs a value"],
    [["--client", "codex", "--client", "claude"], "given twice"],
    [["--client", "nobody"], "--client must be"],
    [["--part", "many"], "--part must be a number"],
    [["extra"], 'did not expect "extra"']
  ])("on %j, which exits with 1 only under --json", async (flags, words) => {
    const folder = folderWith().with({ stdin: "{}" })
    const stderr = expect.stringContaining(words)
    expect(await folder.run("client", "hook", ...flags)).toMatchObject({ code: 0, stdout: "", stderr })
    const { code, error } = await folder.run("--json", "client", "hook", ...flags)
    expect([code, error.code]).toEqual([1, "InvalidInput"])
  })

  it("while another process holds the index", async () => {
    const project = await working(orchard())
    project.edit("RULES.md", "Never push", "Do not push")
    const index = new Sqlite(join(project.root, ".awr/index.db")).exec("BEGIN IMMEDIATE")
    onTestFinished(() => void index.close())
    expect((await send(project, "codex", event("Stop"), "--json")).out.awr.checkpoint_saved).toBe(true)
    expect(contextOf(await send(project, "codex", afterCompaction))).toContain("Make it pass")
  })
})

describe("measured compactions", () => {
  const observation = {
    ...{ compaction_id: "c1", sequence: 1, observed_at: 10, trigger: "automatic", model: "m", source: "test" },
    ...{
      measurement_scope: "full_request",
      measurement_basis: "host_reported",
      after_tokens: 50,
      context_window_tokens: 100
    }
  }
  const observe = (project, changes) =>
    scripted(project.with({ stdin: JSON.stringify({ observation: { ...observation, ...changes } }) }))
  const words = ["session", "compaction", "observe", "--input", "-"]

  it.each([
    [{}, "handoff_candidate", 50],
    [{ after_tokens: 49 }, "continue", 49],
    [{ trigger: "manual" }, "manual_observation", 50],
    [{ measurement_basis: "estimated" }, "measurement_missing", null],
    [{ measurement_scope: "history_only" }, "measurement_missing", null]
  ])("with %j are %s", async (changes, state, post_compaction_percent) => {
    expect(await observe(await working(orchard()), changes).json(...words)).toMatchObject({
      state,
      post_compaction_percent
    })
  })

  it("come in order, once each, and a deferral lasts until the next", async () => {
    const project = await working(orchard())
    const first = await observe(project).json(...words)
    expect(await observe(project).json(...words)).toEqual(first)
    for (const changes of [
      { after_tokens: 60 },
      { compaction_id: "c2" },
      { compaction_id: "c2", sequence: 2, observed_at: 9 }
    ]) {
      expect((await observe(project, changes).refusal(...words)).code).toBe("MutationConflict")
    }
    expect(
      (
        await scripted(project).json(
          "session",
          "compaction",
          "defer",
          "--observation-event-id",
          first.observation_event_id
        )
      ).state
    ).toBe("deferred")
    await send(
      project,
      "codex",
      event("PostCompact", { awr_compaction: { observation: { ...observation, compaction_id: "c2", sequence: 2 } } })
    )
    expect((await project.json("session", "compaction", "inspect")).state).toBe("handoff_candidate")
  })
})
