// Follows a page of the manual as a reader would: in a real shell, on the project that the guides describe.
import { spawnSync } from "node:child_process"
import { readFileSync, symlinkSync } from "node:fs"
import { delimiter, join } from "node:path"
import { expect } from "vitest"
import { builtAwr, folderWith, repository, temporaryFolder } from "./project.ts"

export const markdownIn = (page) => /```markdown\n([^]*?)```/.exec(readFileSync(join(repository, page), "utf8"))[1]

export const shop = () => {
  const project = folderWith({
    "TODO.md": markdownIn("docs/one-agent.md"),
    "CLAUDE.md": "# Shop\n",
    "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }\n',
    "total.js": "export const total = (cents) => cents\n",
    "total.test.js": `import assert from "node:assert"
import test from "node:test"
import { total } from "./total.js"

test("an empty basket is free", () => assert.equal(total(0), 0))
`
  })
  project.git("init", "--initial-branch=main")
  project.git("config", "user.name", "Test")
  project.git("config", "user.email", "test@example.com")
  project.git("add", "-A")
  project.git("commit", "-m", "Begin")
  return project
}

/** In what a page shows, … stands for any lines if it is alone, and otherwise for a part of its line. */
const patternOf = (shown) => {
  const literal = (line) => line.replace(/[^\w…]/g, "\\$&").replaceAll("…", ".*")
  return new RegExp(`^${shown.map((line) => (line === "…" ? "[^]*" : `${literal(line)}\n`)).join("")}$`)
}

/** Gives a function that runs one step. A step must succeed, unless the page shows its failure. */
export const readerOf = ({ root, env }, variables = {}) => {
  const bin = temporaryFolder()
  symlinkSync(builtAwr, join(bin, "awr"))
  symlinkSync(join(repository, "bin/awr-mcp.cjs"), join(bin, "awr-mcp"))
  const PATH = [bin, env.PATH].join(delimiter)
  const options = {
    cwd: root,
    env: { PATH, HOME: temporaryFolder(), USER: "dev", npm_config_update_notifier: "false", ...variables },
    encoding: "utf8"
  }
  return ({ command, shown }) => {
    const { status, stdout } = spawnSync("sh", ["-c", `exec 2>&1; ${command}`], options)
    if (shown) expect(stdout, command).toMatch(patternOf(shown))
    const fails = shown?.some((line) => /^(error:|CONFLICT)/.test(line)) ?? false
    expect(status !== 0, `${command}\n${stdout}`).toBe(fails)
  }
}
