// A project in Git for `awr run`, and the built program working through it with scripted agents.
import { spawn, spawnSync } from "node:child_process"
import { once } from "node:events"
import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, onTestFinished } from "vitest"
import { builtAwr, folderWith, ledgerOf, repository, temporaryFolder } from "./project.ts"
import { cloneOf, commitAll, taxTest, tests } from "./proof.ts"

export const agent = ["sh", join(repository, "test/support/run-agent.sh")]

const check = `test ! -e broken || exit 1
twice=$(cat ports/* 2>/dev/null | sort | uniq -d)
test -z "$twice" || { echo "Port $twice is taken twice"; exit 1; }
`

const ledgers = {
  "TODO.md": (tasks) =>
    tasks
      .map(({ id, after }) => `- [ ] ${id} Build part ${id.slice(1)}${after ? ` (depends on ${after})` : ""}\n`)
      .join(""),
  "work-ledger.yaml": (tasks) =>
    ledgerOf(...tasks.map(({ after, way: _, ...task }) => ({ ...task, depends_on: after && [after] })))
}

/** A task is `{id, after, way}`. The ways are those of run-agent.sh, or a shell line. */
export const workshop = async (
  tasks,
  {
    ledger = "TODO.md",
    settings = "",
    files = {},
    env = {},
    flags = ["--allow-writes", "--verify", "sh check.sh"]
  } = {}
) => {
  const plan = temporaryFolder()
  symlinkSync(builtAwr, join(plan, "awr"))
  const behave = (id, way) => writeFileSync(join(plan, id), way)
  for (const { id, way } of tasks) if (way) behave(id, way)
  const project = folderWith({
    [ledger]: ledgers[ledger](tasks),
    "check.sh": check,
    "list.txt": "first\n",
    "till.test.js": tests + taxTest,
    ...files
  }).with({ env: { PATH: `${plan}:${process.env.PATH}`, HOME: plan, PLAN: plan, LEDGER: ledger, ...env } })
  project.git("init", "--initial-branch=main")
  await project.json("init", "--accept", ...(ledger === "TODO.md" ? ["--goal", "Run a shop"] : []), ...flags)
  project.write(".awr/project.toml", project.read(".awr/project.toml") + settings)
  commitAll(project, "Begin")
  const noted = (name) => (existsSync(join(plan, name)) ? readFileSync(join(plan, name), "utf8") : "")
  return { ...project, plan, behave, noted, starts: (id) => noted(`${id}.starts`).length }
}

/** `child` on the returned promise is the runner's process. */
export const startRun = ({ root, env }, ...flags) => {
  const words = flags.includes("--") || flags.includes("--client") ? flags : [...flags, "--", ...agent]
  const child = spawn(process.execPath, [builtAwr, "run", "--json", ...words], { cwd: root, env, stdio: "pipe" })
  const printed = { stdout: "", stderr: "" }
  for (const name of ["stdout", "stderr"]) child[name].on("data", (chunk) => (printed[name] += chunk))
  const ended = once(child, "close").then(([code, signal]) => ({
    code: code ?? signal,
    ...printed,
    out: printed.stdout.startsWith("{") ? JSON.parse(printed.stdout) : undefined
  }))
  onTestFinished(() => (child.kill(), ended.then(() => {})))
  return Object.assign(ended, { child })
}

export const keys = (tasks) => tasks.map(({ external_key }) => external_key).sort()

/** The key of each landing on the branch, oldest first. */
export const landings = (project, branch = "awr/run") =>
  project.git("branch", "--list", branch)
    ? [...project.git("log", "--first-parent", "--reverse", "--format=%s", branch).matchAll(/^Land (\w+)/gm)].map(
        ([, key]) => key
      )
    : []

/** In a fresh clone, every commit of the integration branch passes the check, and the branch passes the audit. */
export const expectSoundBranch = async (project) => {
  const clone = cloneOf(project, "--branch", "awr/run")
  const audit = await clone.spawn("audit", "--base", "origin/main")
  expect(audit.code, audit.stdout + audit.stderr).toBe(0)
  for (const commit of clone.git("rev-list", "--first-parent", "HEAD").trim().split("\n")) {
    clone.git("checkout", "--detach", commit)
    expect(spawnSync("sh", ["-c", check], { cwd: clone.root }).status, commit).toBe(0)
  }
}

/** A process that has ended may stay listed, where nothing reaps it. */
export const isAlive = (pid) => {
  const status = `/proc/${Number(pid)}/stat`
  return existsSync(status) && !/\) Z /.test(readFileSync(status, "utf8"))
}
