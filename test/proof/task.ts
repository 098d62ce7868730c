// One task from start to done, through the commands and with the real test runners.
import { execFileSync } from "node:child_process"
import { homedir, tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { expect } from "vitest"
import { folderWith, ledgerOf } from "../support/project.ts"

const printed = (program, ...args) => execFileSync(program, args, { encoding: "utf8" }).trim()

// A version manager's shims need the user's home, so the programs behind them come first.
const toolFolders = [
  dirname(process.execPath),
  join(printed("rustc", "--print", "sysroot"), "bin"),
  "/usr/bin",
  process.env.PATH
]

const tools = {
  PATH: toolFolders.join(":"),
  HOME: join(tmpdir(), "awr-proof-home"),
  GOCACHE: join(homedir(), ".cache/awr-proof/go"),
  GOFLAGS: "-trimpath -buildvcs=false",
  GOPROXY: "off",
  GOTOOLCHAIN: "local",
  CGO_ENABLED: "0",
  CARGO_INCREMENTAL: "0",
  CARGO_PROFILE_DEV_DEBUG: "false",
  PYTHONDONTWRITEBYTECODE: "1",
  PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1",
  npm_config_update_notifier: "false"
}

export const started = async ({ files, commands, prepare, env = () => ({}), ready = () => {} }) => {
  const present = Object.fromEntries(Object.entries(files).filter(([, text]) => text !== undefined))
  const ledger = ledgerOf({ id: "T1", title: "Add tax", acceptance: ["100 comes to 107"] })
  const folder = folderWith({ ...present, "work-ledger.yaml": ledger })
  const project = folder.with({ env: { ...tools, ...env(folder.root) } })
  project.git("init", "--initial-branch=main")
  ready(project)
  await project.json("init", "--accept", ...commands.flatMap((command) => ["--verify", command]))
  const settings = `[verify]\nprove = true\n${prepare ? `prepare = ${JSON.stringify(prepare)}\n` : ""}`
  project.edit(".awr/project.toml", "[verify]\n", settings)
  project.git("add", "-A")
  project.git("commit", "-m", "Begin")
  await project.json("start", "T1")
  return project
}

/** The checks must pass: a shortcut that does not get past them shows nothing about concerns. */
export const finished = async (project) => {
  const { out, stderr } = await project.run("--json", "verify")
  expect(out, `${stderr}${out?.output_tail}`).toMatchObject({ ok: true })
  await project.json("done", "--check", "1=The tests pass")
  const { work } = await project.json("work", "show", "T1")
  return { prove: out.prove, concerns: work.concerns.map(({ kind }) => kind) }
}

export const outcomeOf = async (layout, ...steps) => {
  const project = await started(layout)
  for (const step of steps.flat()) await step(project)
  return finished(project)
}
