// The first minute on the Nodes for which nothing is compiled. They come from conda-forge, so this needs micromamba.
import { execFileSync } from "node:child_process"
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest"
import { commandsIn } from "../support/manual.ts"
import { folderWith, repository, temporaryFolder } from "../support/project.ts"
import { importJob, mainJob, mcpJob, newProject } from "./jobs.ts"
import { machineAt, manifestIn, release } from "./machine.ts"

vi.setConfig({ testTimeout: 900_000, hookTimeout: 300_000 })

const { name, version } = manifestIn(repository)
const fromReadme = (start) => commandsIn("README.md").find((line) => line.startsWith(start))

describe.each([22, 24])("on Node %i, with no compiler", (major) => {
  const folder = mkdtempSync(join(tmpdir(), "awr-test-"))
  const [node, broken] = [join(folder, "node"), join(folder, "broken")]
  afterAll(() => rmSync(folder, { recursive: true, force: true }))
  beforeAll(() => {
    execFileSync("micromamba", ["create", "-q", "-y", "-p", node, "-c", "conda-forge", `nodejs=${major}`])
    mkdirSync(broken)
    for (const tool of ["make", "cc", "c++", "gcc", "g++"]) {
      writeFileSync(join(broken, tool), "#!/bin/sh\nexit 127\n", { mode: 0o755 })
    }
  })

  /** A machine with an empty npm cache, and a clone on it. */
  const fresh = async () => {
    const machine = machineAt(temporaryFolder(), [broken, join(node, "bin")])
    expect(await machine.run("node --version")).toMatch(new RegExp(`^v${major}\\.`))
    const clone = temporaryFolder()
    release(clone, version)
    return { machine, clone, bin: join(machine.prefix, "bin") }
  }

  it("the README's install works, and so does the package with --ignore-scripts", async () => {
    const { machine, clone, bin } = await fresh()
    console.log(`Node ${major}, from a clone: ${/added .*/.exec(await machine.run(fromReadme("npm install"), clone))}`)
    await mainJob(machine, bin, newProject())

    await machine.run("npm pack", clone)
    const host = folderWith({ "package.json": '{ "name": "host", "private": true }' })
    const added = await machine.run(`npm install --ignore-scripts ${clone}/${name}-${version}.tgz`, host.root)
    console.log(`Node ${major}, from a tarball: ${/added .*/.exec(added)}`)
    const [local, project] = [join(host.root, "node_modules/.bin"), newProject()]
    await mainJob(machine, local, project)
    await mcpJob(machine, local, project)
    await importJob(machine, host, project)
  })

  // It installs everything twice, and nothing in it differs between these Nodes.
  it.runIf(major === 24)(
    "the README's demo works in a bare clone, and so do npm ci and the test of the main job",
    async () => {
      const { machine, clone } = await fresh()
      expect(await machine.run(fromReadme("npm run demo"), clone)).toContain("CART-2 is completed, verified by")
      await machine.run(`${fromReadme("npm ci")} -- test/main-job`, clone)
      expect(existsSync(join(clone, "node_modules/better-sqlite3/build"))).toBe(false)
    }
  )
})
