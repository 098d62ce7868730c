// Commands where the journal must not or cannot be written, and where SQLite does not load.
import { execFileSync, spawnSync } from "node:child_process"
import { existsSync, readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { builtAwr } from "../support/project.ts"
import { shop } from "../support/proof.ts"

const started = async () => {
  const project = await shop()
  await project.json("start", "T1")
  await project.json("verify")
  return project
}

/** File modes bind root only once it gives up that privilege. */
const plainly = ({ root, env }, ...words) => {
  const prefix = process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] : []
  const [program, ...args] = [...prefix, process.execPath, builtAwr, "--json", ...words]
  const { stdout, stderr } = spawnSync(program, args, { cwd: root, env, encoding: "utf8" })
  return JSON.parse(stdout || stderr)
}

const protect = ({ root }, path) => {
  execFileSync("chmod", ["-R", "a-w", join(root, path)])
  onTestFinished(() => void execFileSync("chmod", ["-R", "u+w", root]))
}

const expectInspectable = (project) => {
  expect(plainly(project, "execution", "inspect", "verify-1")).toMatchObject({ observation: { status: "succeeded" } })
  expect(plainly(project, "recovery", "inspect")).toMatchObject({ session: { work: "T1" } })
}

it.each([".awr/journal.db", "."])("inspects where %s is read-only", async (path) => {
  const project = await started()
  protect(project, path)
  expectInspectable(project)
})

it("inspects without writing a lost mirror, and without restoring a lost journal", async () => {
  const project = await started()
  const journal = join(project.root, ".awr/journal.db")
  const mirror = (await project.json("doctor")).mirror.path
  const bytes = readFileSync(journal)
  rmSync(mirror)
  expectInspectable(project)
  expect([existsSync(mirror), readFileSync(journal).equals(bytes)]).toEqual([false, true])

  await project.json("status")
  rmSync(journal)
  expectInspectable(project)
  expect(existsSync(journal)).toBe(false)
})

it("has doctor call a read-only journal that, and not damaged", async () => {
  const project = await started()
  protect(project, ".awr/journal.db")
  expect(plainly(project, "doctor").findings).toMatchObject([
    { code: "journal_read_only", repair: expect.stringContaining("writable") }
  ])
})

it("has doctor blame no database for a binding that does not load", async () => {
  const project = await started()
  project.write("no-binding.cjs", 'process.dlopen = () => { throw new Error("It has NODE_MODULE_VERSION 1.") }')
  const without = project.with({ env: { NODE_OPTIONS: "--require ./no-binding.cjs" } })
  expect(plainly(without, "doctor")).toMatchObject({
    checked: [],
    findings: [{ code: "sqlite_missing" }],
    mirror: null
  })
  expect((await without.spawn("doctor")).stdout).not.toMatch(/damage/i)
})
