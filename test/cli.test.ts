import * as Effect from "effect/Effect"
import { tmpdir } from "node:os"
import { readdirSync } from "node:fs"
import { describe, expect, it } from "vitest"
import { parametersOf } from "../src/programs/cli/flags.ts"
import { loadCatalog } from "../src/programs/operations/catalog.ts"
import { folderWith, orchard, projectWith } from "./support/project.ts"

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

  it.each([
    [["redy"], 1, "Unsupported", "Did you mean ready?"],
    [["work"], 2, "InvalidInput", "needs a subcommand"],
    [["work", "shw"], 2, "InvalidInput", "Did you mean show?"],
    [["work", "show"], 2, "InvalidInput", "WORK is missing"],
    [["ready", "--limt", "3"], 2, "InvalidInput", "Did you mean --limit?"],
    [["ready", "--limit"], 2, "InvalidInput", "--limit needs a value"],
    [["ready", "--limit", "many"], 2, "InvalidInput", "--limit must be a number"],
    [["ready", "--limit", "101"], 2, "InvalidInput", "from 1 to 100"],
    [["ready", "--limit", "1", "--limit", "2"], 2, "InvalidInput", "given twice"],
    [["ready", "now"], 2, "InvalidInput", 'did not expect "now"'],
    [["save", "--next", " "], 2, "InvalidInput", "--next must not be blank"],
    [["status", "--view", "wide"], 2, "InvalidInput", '"action" or "full" or "summary"'],
    [["ready", "--project", "nowhere"], 1, "NotFound", "nowhere"],
    [["ready"], 1, "NotFound", "awr init"]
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

describe("the catalog", () => {
  it("gives every command help with an example, and every argument a description", async () => {
    const folder = folderWith()
    const overview = await folder.text("--help")
    for (const operation of await Effect.runPromise(loadCatalog)) {
      expect(overview).toContain(`  ${operation.name}  `)
      expect(await folder.text(...operation.name.split(" "), "--help")).toContain(`Example\n  awr ${operation.name}`)
      expect(parametersOf(operation).filter(({ description }) => description.length < 6)).toEqual([])
    }
  })
})
