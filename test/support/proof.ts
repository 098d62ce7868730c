// A small shop with a test, in Git, whose manifest requires a check.
import { readdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import { folderWith, projectAt, temporaryFolder } from "./project.ts"

export const tests = 'test("adds", () => {\n  expect(add(1, 2)).toBe(3)\n})\n'
export const taxTest = 'test("charges tax", () => {\n  assert.equal(taxOn(basket), 7)\n})\n'

export const commitAll = (project, message = "Work") => {
  project.git("add", "-A")
  project.git("commit", "--allow-empty", "-m", message)
}

export const shop = async ({
  settings = "",
  files = {},
  flags = ["--allow-writes", "--verify", "sh check.sh"]
} = {}) => {
  const project = folderWith({
    "TODO.md":
      "- [ ] T1 Add tax\n  - Acceptance: Tax is 7%\n- [ ] T2 Print receipt (depends on T1)\n- [ ] T3 Paint the door\n",
    "check.sh": "test ! -e broken\n",
    "src/till.js": "export const add = (a, b) => a + b\n",
    "till.test.js": tests + taxTest,
    ...files
  })
  project.git("init", "--initial-branch=main")
  await project.json("init", "--goal", "Run a shop", "--accept", ...flags)
  project.write(".awr/project.toml", project.read(".awr/project.toml") + settings)
  commitAll(project, "Begin")
  return project
}

export const addTax = (project) => project.write("src/tax.js", "export const taxOn = (basket) => basket.total * 0.07\n")
export const dropTaxTest = (project) => project.write("till.test.js", tests)
export const remove = (project, path) => rmSync(join(project.root, path), { recursive: true })

export const finish = async (project) => {
  project.time.advance(1000)
  await project.json("verify")
  return project.json("done", "--check", "1=Seen")
}

/** Takes the task, lets `edit` do the work, and finishes. */
export const work = async (project, key, edit) => {
  await project.json("start", key)
  await edit(project)
  return finish(project)
}

export const shown = async (project, key) => (await project.json("work", "show", key)).work
export const offered = async (project) => (await project.json("ready")).ready.map(({ external_key }) => external_key)
export const kindsOf = ({ concerns }) => concerns.map(({ kind }) => kind)
export const proofFiles = (project) =>
  readdirSync(join(project.root, ".awr/proofs")).map((name) => `.awr/proofs/${name}`)

export const cloneOf = (project, ...flags) => {
  const root = join(temporaryFolder(), "clone")
  project.git("clone", ...flags, `file://${project.root}`, root)
  return projectAt(root, { time: project.time })
}
