import * as Effect from "effect/Effect"
import { execFileSync } from "node:child_process"
import { describe, expect, it } from "vitest"
import { parse } from "yaml"
import { Test } from "../src/layers/Test.ts"
import { runCli } from "../src/programs/cli/run.ts"
import { keysOf, projectOf } from "./support/project.ts"

const quoted = JSON.stringify

describe("a user's text stays text", () => {
  it("in SQL, search and the YAML that is written", async () => {
    const project = await projectOf({ id: "A" }, { id: quoted("B' OR '1'='1") })
    for (const text of [
      "'); DROP TABLE work; --",
      'x" OR title:* NEAR(',
      "*a #b: [c",
      "a\n  - id: C",
      "no",
      "$& ?1 :x"
    ]) {
      await project.json("work", "edit", "A", "--next-action", text, "--accept")
      expect(parse(project.read("work-ledger.yaml")).work_items).toMatchObject([{ next_action: text }, {}])
      expect(keysOf((await project.json("search", text)).hits)).not.toContain("C")
      expect((await project.as(text).json("start", "A")).session.agent_id).toBe(text)
      await project.as(text).json("stop")
    }
    expect((await project.json("work", "show", "B' OR '1'='1")).work.title).toContain("Do ")
    for (const name of ["%", "_", "x' OR '1'='1"])
      expect((await project.refusal("work", "show", name)).code).toBe("NotFound")
  })

  it("in the commands that are suggested and installed", async () => {
    const key = `it's "$(echo x)" \`echo y\`; $HOME *`
    const project = await projectOf(
      { id: quoted(key), title: "Odd", acceptance: ["Works"], next_action: "Begin" },
      { id: "B", status: quoted("$(echo x) `echo y`") }
    )
    const wordsOf = (command) =>
      execFileSync("sh", ["-c", `printf '%s\\n' ${command}`], { cwd: project.root, encoding: "utf8" }).split("\n")
    const suggested = (text, pattern) => wordsOf(pattern.exec(text)[1])

    expect(suggested(await project.text("search", "Odd"), /Next: (.*)/)).toContain(key)
    expect(suggested(await project.text("source", "list"), /(awr init .*), or status_map/)).toContain(
      "$(echo x) `echo y`=planned"
    )
    await project.as("ada").json("start", key)
    expect(suggested((await project.as("bob").refusal("start", key)).hint, /gone: (.*)/)).toContain(key)
    await project.as("ada").json("execution", "register", "--key", key, "--purpose", "p", "--reference", "ci")
    expect(suggested(await project.text("execution", "show", key), /Next: (.*)/)).toContain(key)
    await project.json("client", "install", "--client", "claude", "--work", key, "--accept")
    expect(wordsOf(JSON.parse(project.read(".claude/settings.json")).hooks.Stop[0].hooks[0].command)).toContain(key)
  })

  it("on the terminal: in text, JSON, errors and progress", async () => {
    const text = "a\u001b]0;b\u0007\u009b2J\r\u202e\u2066\u200f\u061c\u2028z"
    const project = await projectOf({ id: "A" })
    await project.json("work", "edit", "A", "--title", text.replace(/[\r\u2028]/g, ""), "--accept")
    await project.json("start")
    expect((await project.json("save", "--next", text)).checkpoint.next_action).toBe(text)

    let printed = ""
    const print = (more) => (printed += more)
    const { root: cwd, env, time } = project
    const invocation = { cwd, env, terminal: { out: print, error: print, colour: false }, progress: print }
    const commands = [
      ["start"],
      ["status"],
      ["work", "show", text],
      ["handoff", "export"],
      ["verify", "--", "echo", text]
    ]
    for (const args of commands.flatMap((command) => [command, ["--json", ...command]])) {
      await Effect.runPromise(runCli({ ...invocation, args }, (launch) => Test(launch, { clock: time.clock })))
    }
    expect(printed).toContain("Running echo 'a\uFFFD]0;b")
    expect(printed.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Bidi_Control}\u2028]/u)
  })
})
