import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync
} from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest"
import { commandsIn } from "../support/manual.ts"
import { folderWith, repository, temporaryFolder } from "../support/project.ts"
import { importJob, mainJob, mcpJob, newProject } from "./jobs.ts"
import { lendModules, machineAt, manifestIn, release } from "./machine.ts"

vi.setConfig({ testTimeout: 900_000, hookTimeout: 300_000 })

const { name, version } = manifestIn(repository)
const newer = "999.0.0"
const tarball = (version) => `./${name}-${version}.tgz`

const lines = {
  clone: "npm install --global --install-links .",
  pack: "npm pack",
  global: {
    git: "npm install --global --install-links --allow-git=root URL",
    tarball: `npm install --global ${tarball("VERSION")}`,
    remove: `npm uninstall --global ${name}`
  },
  local: {
    git: "npm install --save-dev --allow-git=root URL",
    tarball: `npm install --save-dev ${tarball("VERSION")}`,
    remove: `npm uninstall ${name}`
  },
  repair: "npm run sqlite --prefix FOLDER"
}

const packed = mkdtempSync(join(tmpdir(), "awr-test-"))
afterAll(() => rmSync(packed, { recursive: true, force: true }))

beforeAll(async () => {
  const machine = machineAt(join(packed, "home"))
  for (const each of [version, newer]) {
    const clone = join(packed, each)
    release(clone, each)
    lendModules(clone)
    await machine.run(lines.pack, clone)
    renameSync(join(clone, tarball(each)), join(packed, tarball(each)))
  }
})

it("runs every npm command that the manual gives", () => {
  const run = Object.values(lines).flatMap((line) => (typeof line === "string" ? line : Object.values(line)))
  expect(commandsIn("docs/install.md").sort()).toEqual(run.sort())
  expect(commandsIn("README.md")).toContain(lines.clone)
})

it("an install from a clone works without the clone", async () => {
  const machine = machineAt(temporaryFolder())
  const clone = temporaryFolder()
  release(clone, version)
  await machine.run(lines.clone, clone)
  rmSync(clone, { recursive: true })
  await mainJob(machine, join(machine.prefix, "bin"), newProject())
})

const newcomer = (scope, source) => {
  const machine = machineAt(temporaryFolder())
  const host = folderWith({ "package.json": '{ "name": "host", "private": true }' })
  const remote = temporaryFolder()
  const modules = scope === "global" ? join(machine.prefix, "lib/node_modules") : join(host.root, "node_modules")
  const run = (line) => machine.run(line, host.root)
  /** Makes a version available, and gives the line that installs it. */
  const offer = (wanted) => {
    if (source === "git") release(remote, wanted)
    else cpSync(join(packed, tarball(wanted)), join(host.root, tarball(wanted)))
    return lines[scope][source].replace("URL", `git+file://${remote}`).replace("VERSION", wanted)
  }
  const bin = scope === "global" ? join(machine.prefix, "bin") : join(modules, ".bin")
  return { machine, host, run, offer, bin, installed: join(modules, name) }
}

// An install from Git builds AWR, which takes minutes, and then differs in nothing from a tarball's.
describe.each([
  ["tarball", "global"],
  ["tarball", "local"],
  ["git", "global"],
  ["git", "local"]
])("from a %s", (source, scope) => {
  it(`a ${scope} install works${source === "git" ? "" : ", upgrades, mends its binding and goes"}`, async () => {
    const { machine, host, run, offer, bin, installed } = newcomer(scope, source)
    console.log(`${source}, ${scope}: ${/added .*/.exec(await run(offer(version)))}`)

    const project = newProject()
    await mainJob(machine, bin, project)
    await mcpJob(machine, bin, project)
    if (scope === "global") {
      mkdirSync(join(host.root, "node_modules"))
      symlinkSync(installed, join(host.root, "node_modules", name))
    }
    await importJob(machine, host, project)

    if (source === "git") return
    await run(offer(newer))
    expect(await run(`${bin}/awr --version`)).toBe(`awr ${newer}\n`)
    expect(await machine.run(`${bin}/awr work history A`, project.root)).toContain("checkpoint")

    const sqlite = join(scope === "global" ? join(installed, "node_modules") : join(installed, ".."), "better-sqlite3")
    for (const binding of ["build", "prebuilds"]) rmSync(join(sqlite, binding), { recursive: true, force: true })
    const repair = lines.repair.replace("FOLDER", installed)
    expect((await machine.attempt(`${bin}/awr status`, project.root)).stderr).toContain(
      `Install the right one: ${repair}\n`
    )
    await machine.run(repair, project.root)
    await machine.run(`${bin}/awr status`, project.root)

    await run(lines[scope].remove)
    expect([existsSync(installed), existsSync(bin) ? readdirSync(bin) : []]).toEqual([false, []])
  })
})

it("never leaves a broken link for a global install from Git without --install-links", async () => {
  const { machine, offer, bin } = newcomer("global", "git")
  const { failed, stderr } = await machine.attempt(offer(version).replace("--install-links", ""))
  // npm 12 has no need of the flag.
  if (failed) expect(stderr).toContain("Add --install-links")
  else await machine.run(`${bin}/awr --version`)
})

it("the package carries its notices, and code caches that another Node neither reads nor lacks for long", async () => {
  const { machine, run, offer, bin, installed } = newcomer("global", "tarball")
  await run(offer(version))
  expect(readFileSync(join(installed, "LICENSE"), "utf8")).toContain("The AWR contributors")
  const notices = readFileSync(join(installed, "dist/THIRD-PARTY-NOTICES.txt"), "utf8")
  for (const bundled of ["effect", "yaml", "gpt-tokenizer", "@modelcontextprotocol/sdk"]) {
    expect(notices).toContain(`== ${bundled} `)
  }

  const caches = join(installed, "dist/cache")
  const [own] = readdirSync(caches)
  expect(readFileSync(join(caches, own, "awr.status"), "latin1").includes(packed)).toBe(false)
  renameSync(join(caches, own), join(caches, "v0.0.0-other"))
  await mainJob(machine, bin, newProject())
  expect(readdirSync(join(caches, own)).sort()).toEqual([
    "awr.done",
    "awr.other",
    "awr.save",
    "awr.start",
    "awr.verify"
  ])
})
