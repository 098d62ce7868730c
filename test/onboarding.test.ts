// `awr setup`. What it shares with `init` and `client install` is tested with those.
import * as Effect from "effect/Effect"
import { existsSync, mkdirSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { fakeClock, Test } from "../src/layers/Test.ts"
import { runCli } from "../src/programs/cli/run.ts"
import { builtAwr, folderWith, temporaryFolder } from "./support/project.ts"

const todo = "- [ ] T1 Add tax\n- [ ] T2 Print the receipt\n"
const settings = '{ "permissions": { "allow": ["Bash(ls)"] } }\n'

/** Its PATH has Git and a shell, but none of the hosts that this machine may have. */
const shop = (files = {}, home = temporaryFolder()) => {
  const project = folderWith({ "TODO.md": todo, ...files }).with({ env: { PATH: "/usr/bin:/bin", HOME: home } })
  project.git("init")
  project.git("add", "-A")
  project.git("commit", "-m", "Begin")
  return project
}
const changesIn = (project) => project.git("status", "--porcelain")

/** Runs it as a person at a terminal would, who gives this answer. */
const answering = async ({ root, env }, answer) => {
  let printed = ""
  const print = (text) => void (printed += text)
  const ask = (question) => Effect.sync(() => print(question)).pipe(Effect.as(answer))
  const terminal = { out: print, error: print, colour: false }
  await Effect.runPromise(
    runCli({ args: ["setup"], cwd: root, env, terminal, stdin: Effect.succeed(""), ask }, (launch) =>
      Test({ ...launch, program: [process.execPath, builtAwr] }, { clock: fakeClock().clock })
    )
  )
  return printed
}

it("only previews without a terminal, and runs no check", async () => {
  const project = shop({ "CLAUDE.md": "# Shop\n" })
  const plan = await project.text("setup", "--verify", "touch ran")
  expect(plan).toContain("TODO.md has 2 tasks, 2 open")
  expect(plan).toContain("Next: awr setup --verify 'touch ran' --yes")
  expect(project.git("status", "--porcelain", "--ignored")).toBe("")
})

it.each([
  ["", true],
  ["Yes", true],
  ["n", false],
  ["maybe", false],
  [undefined, false]
])("shows the plan and asks once, and after %j has set up: %s", async (answer, agrees) => {
  const project = shop()
  const printed = await answering(project, answer)
  expect([printed.match(/Go ahead\?/g).length, printed.match(/TODO\.md has/g).length]).toEqual([1, 1])
  expect(existsSync(join(project.root, ".awr"))).toBe(agrees)
})

it("leaves a project ready for the daily loop, and changes nothing when it is repeated", async () => {
  const project = shop({ "CLAUDE.md": "# Shop\n" })
  const { runs, hosts, to_commit } = await project.json("setup", "--verify", "true", "--yes")
  expect(runs).toMatchObject([{ command: "true", passed: true }])
  expect(hosts).toMatchObject([{ client: "claude", insist: true }])
  // With no awr on the PATH, the host's settings name this machine's paths.
  expect(to_commit).toEqual([".awr"])
  project.git("add", "-A")
  project.git("commit", "-m", "Set up AWR")
  expect(await project.json("setup", "--yes")).toMatchObject({ state: "unchanged", runs: [] })
  expect(changesIn(project)).toBe("")

  await project.json("start")
  project.write("tax.js", "export const rate = 7\n")
  await project.json("verify")
  await project.json("done", "--check", "1=Seen")
  expect(project.read("TODO.md")).toBe(todo.replace("[ ]", "[x]"))
})

it("takes the checks and their preparation from the build files", async () => {
  const scripts = { test: "vitest run", lint: "eslint --fix ." }
  const project = shop({ "package.json": JSON.stringify({ scripts }), "package-lock.json": "{}" })
  expect((await project.json("setup")).manifest.verify).toEqual({ commands: ["npm test"], prepare: "npm ci" })
  const { manifest } = await project.json("setup", "--skip", "checks", "--skip", "writes")
  expect([manifest.verify, manifest.sources.some(({ write }) => write)]).toEqual([undefined, false])
})

it("warns of a check that fails, and again when another is added beside it", async () => {
  const project = shop()
  expect(await project.text("setup", "--verify", "echo Expected 107; exit 3", "--yes")).toMatch(
    /Warning: .* failed \(exit 3\)\.\n\| Expected 107\n/
  )
  const { runs, manifest } = await project.json("setup", "--verify", "true", "--yes")
  expect([runs.map(({ passed }) => passed), manifest.verify.commands.length]).toEqual([[false, true], 2])
})

it.each([
  ["todo.md", "[ ] Add tax\n\n[ ] Print the receipt\n"],
  ["TODO.rst", "* Add tax\n"]
])("names a %s that it cannot take for the list", async (path, text) => {
  expect(await folderWith({ [path]: text }).text("setup")).toMatch(new RegExp(`Not read as a ledger.*: ${path}`))
})

it("connects the hosts of the project and of the machine, or those that are named", async () => {
  const home = temporaryFolder()
  mkdirSync(join(home, ".gemini"))
  const project = shop({ ".cursorrules": "Be brief\n" }, home)
  const hostsOf = async (...flags) => (await project.json("setup", ...flags)).hosts.map(({ client }) => client)
  expect(await hostsOf()).toEqual(["gemini", "cursor"])
  expect(await hostsOf("--client", "codex")).toEqual(["codex"])
  expect(await hostsOf("--skip", "hosts")).toEqual([])
})

it("leaves out a host whose settings are malformed, unless it was asked for", async () => {
  const project = shop({ ".claude/settings.json": "{ broken" })
  await project.refusal("setup", "--client", "claude", "--yes")
  expect(changesIn(project)).toBe("")
  const { state, hosts } = await project.json("setup", "--yes")
  expect([state, hosts[0].problem]).toEqual(["set_up", expect.stringContaining(".claude/settings.json")])
  expect(project.read(".claude/settings.json")).toBe("{ broken")
})

it("is undone by uninstall", async () => {
  const project = shop({ ".claude/settings.json": settings, "GEMINI.md": "# Shop\n" })
  await project.json("setup", "--verify", "true", "--yes")
  expect(project.read(".claude/settings.json")).toContain("client hook")
  await project.json("uninstall", "--yes")
  expect(changesIn(project)).toBe("")
})

it("leaves nothing for Git to see with --local", async () => {
  const project = shop({ "CLAUDE.md": "# Shop\n" })
  expect(await project.json("setup", "--local", "--yes")).toMatchObject({ state: "set_up", to_commit: [] })
  expect(changesIn(project)).toBe("")
})
