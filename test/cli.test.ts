import * as Effect from "effect/Effect"
import { execFileSync } from "node:child_process"
import { existsSync, readdirSync, readFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { runAsCommand } from "../src/programs/cli/command.ts"
import { decodeInput } from "../src/services/domain/decode.ts"
import { referencePages } from "../src/programs/reference/pages.ts"
import { readInput } from "../src/programs/cli/input.ts"
import { wrapTables } from "../src/programs/cli/wrap.ts"
import { commandWords, loadCatalog } from "../src/programs/runtime/catalog.ts"
import { parametersOf } from "../src/programs/runtime/parameters.ts"
import { Workspace } from "../src/services/Workspace.ts"
import { table } from "../src/services/domain/text/layout.ts"
import { builtAwr, folderWith, orchard, projectOf, projectWith, repository } from "./support/project.ts"

describe("arguments", () => {
  it("takes --project and --json before, between or after the words of a command", async () => {
    const { root, with: from } = await orchard()
    const outside = from({ cwd: tmpdir() })
    for (const args of [
      ["--project", root, "--json", "work", "show", "CART-2"],
      ["work", "--json", "show", `--project=${root}`, "CART-2"],
      ["work", "show", "CART-2", "--project", root, "--json"]
    ]) {
      expect((await outside.run(...args)).out.work.title).toBe("Add tax to the total")
    }
  })

  it("does not take a project named like a command for the command", async () => {
    const parent = folderWith({ "work/TODO.md": "- [ ] One\n" })
    await parent.json("--project", "work", "init", "--accept")
    expect((await parent.json("--project", "work", "work", "list")).total).toBe(1)
  })

  it("keeps values as text, whatever they look like", async () => {
    const project = await orchard()
    await project.json("start")
    const values = ["--help", "--json", "-h", "--", "123", "true", "--wizard"]
    const flags = [...values.flatMap((value) => ["--open-loop", value]), "--open-loop=a=b", "--open-loop=c=d"]
    const { checkpoint } = await project.json("save", "--next", "--project", ...flags)
    expect(checkpoint).toMatchObject({ next_action: "--project", open_loops: [...values, "a=b", "c=d"] })
  })

  it("keeps a word after a switch, or one that names a command, as an argument", async () => {
    const project = await projectOf({ id: "yes" }, { id: "show" }, { id: "--help" })
    for (const key of ["yes", "show", "--help"]) {
      const args = key.startsWith("-") ? ["--", key] : [key]
      expect((await project.json("work", "show", "--json", ...args)).work.title).toBe(`Do ${key}`)
    }
  })

  it.each([
    [["redy"], 1, "Unsupported", "Did you mean ready?"],
    [["dnoe"], 1, "Unsupported", "Did you mean done?"],
    [["claim"], 1, "Unsupported", "Did you mean work claim?"],
    [["doctor", "repar"], 2, "InvalidInput", "Did you mean repair?"],
    [["doctor", "repair"], 2, "InvalidInput", "It takes: prune-logs, expire-claim, "],
    [["doctor", "repair", "expire-clam"], 2, "InvalidInput", "Did you mean expire-claim?"],
    [["session", "observe"], 2, "InvalidInput", "Did you mean compaction observe?"],
    [["work"], 2, "InvalidInput", "needs a subcommand"],
    [["work", "shw"], 2, "InvalidInput", "Did you mean show?"],
    [["work", "show"], 2, "InvalidInput", "WORK is missing"],
    [["ready", "--limt", "3"], 2, "InvalidInput", "Did you mean --limit?"],
    [["ready", "--limit"], 2, "InvalidInput", "--limit needs a value"],
    [["ready", "--limit", "many"], 2, "InvalidInput", "--limit must be a number"],
    [["ready", "--limit", "101"], 2, "InvalidInput", "from 1 to 100"],
    [["ready", "--limit", "1", "--limit", "2"], 2, "InvalidInput", "given twice"],
    [["ready", "--json=true"], 2, "InvalidInput", "--json takes no value"],
    [["ready", "--wizard"], 2, "InvalidInput", "has no flag --wizard"],
    [["ready", "--log-level", "all"], 2, "InvalidInput", "has no flag --log-level"],
    [["work", "show", "A", "show"], 2, "InvalidInput", 'did not expect "show"'],
    [["ready", "now"], 2, "InvalidInput", 'did not expect "now"'],
    [["save", "--next", " "], 2, "InvalidInput", "--next must not be blank"],
    [["status", "--view", "wide"], 2, "InvalidInput", '"action" or "full" or "summary"'],
    [["ready", "--project", "nowhere"], 1, "NotFound", "nowhere"],
    [["work", "list"], 1, "NotFound", "awr init"]
  ])("%j fails once, with its cause", async (args, exitCode, code, words) => {
    const folder = folderWith()
    const result = await folder.run("--json", ...args)
    expect([result.code, result.error.code, result.stdout]).toEqual([exitCode, code, ""])
    expect(`${result.error.message} ${result.error.hint}`).toContain(words)
    expect(readdirSync(folder.root)).toEqual([])
  })

  it("reports from the built program on stderr, with no stack trace", async () => {
    const project = await orchard()
    project.edit("work-ledger.yaml", "[CART-1]", "[@x]")
    const { code, stderr } = await project.spawn("start")
    expect(code).toBe(1)
    expect(stderr).toMatch(/^error: work-ledger\.yaml:21: .*\n.*\n$/)
  })

  it("keeps a user's escape sequences from reaching the terminal", async () => {
    const project = await projectWith({ "TODO.md": "- [ ] Clear \u001b[2J the screen\n" })
    expect(await project.text("work", "list")).toContain("Clear \uFFFD[2J the screen")
  })
})

describe("help", () => {
  it("lists every first word on one screen or two, the daily loop first and the hosts' commands last", async () => {
    const rows = (await folderWith().text("--help")).split("\n")
    const words = rows.flatMap((row) => /^ {2}([a-z]+)(?: …)? {2,}\S/.exec(row)?.[1] ?? [])
    expect(words.slice(0, 4)).toEqual(["start", "save", "verify", "done"])
    expect(rows.join("\n")).toMatch(/\nFor hosts and scripts\n {2}client … .*\n {2}workflow … /)
    expect(words.toSorted()).toEqual(commandWords.toSorted())
    expect(rows.length).toBeLessThan(64)
  })

  it.each([
    [["work"], "  prepare-completion  "],
    [["doctor"], "  repair expire-claim  "],
    [["doctor", "repair"], "  expire-claim  "],
    [["session", "compaction"], "  observe  "]
  ])("lists what lies under %j", async (words, row) => {
    expect(await folderWith().text(...words, "--help")).toContain(row)
  })

  it("gives no argument the name of a flag that @effect/cli or every command has", async () => {
    const taken = ["completions", "log-level", "wizard", "version", "help", "json", "project"]
    const parameters = (await Effect.runPromise(loadCatalog)).flatMap(parametersOf)
    expect(parameters.filter(({ field, names }) => [field, ...names].some((name) => taken.includes(name)))).toEqual([])
  })

  it("gives every argument a description, and every command an example that parses", async () => {
    const folder = folderWith()
    for (const operation of await Effect.runPromise(loadCatalog)) {
      const { name, cli } = operation
      const parameters = parametersOf(operation)
      expect(await folder.text(...name.split(" "), "--help")).toContain(`Example\n  awr ${name}`)
      expect(parameters.filter(({ description }) => description.length < 6)).toEqual([])

      const quoted = cli.example.replace(/ [<>|] .*/, "").match(/("[^"]*"|'[^']*'|\S)+/g)
      const args = quoted.slice(1).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"))
      let given
      await Effect.runPromise(runAsCommand(operation, args, ({ fields }) => Effect.sync(() => (given = fields))))
      // What a file would hold is no part of the example.
      if (cli.stdin || parameters.some(({ type, field }) => type === "file" && field in given)) continue
      const input = Effect.flatMap(readInput(operation, given, Effect.succeed("")), ({ fields, refuse }) =>
        Effect.mapError(decodeInput(operation.input, fields), refuse)
      )
      const problem = Effect.match(input, { onSuccess: () => "", onFailure: ({ message }) => message })
      expect.soft(await Effect.runPromise(Effect.provideService(problem, Workspace, {})), cli.example).toBe("")
    }
  })
})

it("suggests a work key only when few are near, and never takes one for granted", async () => {
  const project = await projectOf(...["CART-1", "CART-2", "CART-3", "CART-4", "SHIP-1"].map((id) => ({ id })))
  expect((await project.refusal("start", "crat-2")).hint).toMatch(/^Did you mean CART-2\? /)
  expect((await project.refusal("work", "edit", "CART-1", "--depends-on", "SHP-1")).hint).toMatch(
    /^Did you mean SHIP-1\?/
  )
  expect((await project.refusal("work", "show", "CART-9")).hint).toMatch(/^Look for it/)
})

describe("tables", () => {
  it.each([
    ["购物车", 6],
    ["ｶﾅ", 2],
    ["e\u0301", 1],
    ["✅", 2],
    ["⚠️", 2],
    ["1️⃣", 2],
    ["👍🏽", 2],
    ["👩‍👩‍👧", 2],
    ["🇨🇳", 2],
    ["a\u200bb", 2],
    ["a\tb", 3]
  ])("give %s %i cells", (text, cells) => {
    expect(
      table(
        [
          [text, "x"],
          ["-", "y"]
        ],
        ""
      )[1].indexOf("y")
    ).toBe(cells + 2)
  })

  it("let a long cell move only its own row", () => {
    const long = "x".repeat(200)
    expect(
      table(
        [
          ["A", "ready"],
          [long, "done"],
          ["BB", "ready"]
        ],
        ""
      )
    ).toEqual(["A   ready", `${long}  done`, "BB  ready"])
  })

  it("wrap under their own column on a screen, apart from commands", () => {
    const command = "  stale  Repair it: awr doctor repair expire-claim 0123456789"
    const rows = ["  A-1  one two three four five six seven eight", `  甲-2  ${"字".repeat(14)}`, command]
    expect(wrapTables(rows.join("\n"), 33).split("\n")).toEqual([
      "  A-1  one two three four five",
      "       six seven eight",
      `  甲-2  ${"字".repeat(12)}`,
      "        字字",
      command
    ])
  })
})

describe("completions", () => {
  it.each([
    ["sta", ["start", "status"]],
    ["help sa", ["save"]],
    ["--json work sh", ["show"]],
    ["doctor ", ["repair"]],
    ["doctor repair ex", ["expire-claim"]],
    ["start --redo --", expect.not.arrayContaining(["--redo"])],
    ["save --open-loop x --op", ["--open-loop"]],
    ["status --view ", ["action", "full", "summary"]],
    ["status --view = f", ["full"]],
    ["work show CART-2", ["CART-2"]],
    ["start --agent me CART-2", ["CART-2"]],
    ["context compile --work CART-2", ["CART-2"]],
    ["work show CART-2 ", []],
    ["verify -- --", []]
  ])("after %j", async (line, expected) => {
    const project = line.includes("CART") ? await projectOf({ id: "CART-2" }) : folderWith()
    expect((await project.text("completions", "bash", "--", ...line.split(" "))).match(/.+/g) ?? []).toEqual(expected)
  })

  it("take keys from the project that the line names, and create nothing outside one", async () => {
    const { root } = await projectOf({ id: "a:b c" })
    const outside = folderWith()
    expect(await outside.text("completions", "bash", "--", "--project", root, "start", "a", ":")).toBe("'b c'\n")
    expect(await outside.text("completions", "bash", "--", "start", "")).toBe("")
    expect(readdirSync(outside.root)).toEqual([])
  })

  it.skipIf(!existsSync("/bin/bash"))("run in bash", () => {
    const { root, env } = folderWith()
    const script = `awr() { "$0" "${builtAwr}" "$@"; }; eval "$(awr completions bash)"
      COMP_WORDS=(awr work pre); COMP_CWORD=2; _awr awr; echo "\${COMPREPLY[@]}"`
    const printed = execFileSync("/bin/bash", ["-c", script, process.execPath], { cwd: root, env, encoding: "utf8" })
    expect(printed.trim().split(" ").sort()).toEqual(["prepare", "prepare-completion"])
  })
})

it("the generated references are up to date", async () => {
  const pages = Object.entries(await Effect.runPromise(referencePages))
  const stale = pages.filter(([path, text]) => readFileSync(join(repository, path), "utf8") !== text)
  expect(
    stale.map(([path]) => path),
    "Regenerate them with: npm run docs"
  ).toEqual([])
})

it.each([
  ["--verison", "Did you mean --version?"],
  ["--porject . status", "Did you mean --project?"],
  ["--agent ada start", "flags go after"]
])("names the flag that is out of place in awr %s", async (line, advice) => {
  const { code, stderr } = await folderWith().run(...line.split(" "))
  expect([code, stderr]).toEqual([2, expect.stringContaining(advice)])
})
