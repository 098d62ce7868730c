// What AWR needs of the machine around it, and what it tells anyone else.
import { execFileSync, spawnSync } from "node:child_process"
import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { connectToProcess } from "../support/mcp.ts"
import { builtAwr, eventually, folderWith, ledgerOf, projectOf, repository, worktreeOf } from "../support/project.ts"

const job = ["execution", "run", "--key", "job", "--purpose", "Build"]

/** A new network namespace has its loopback down, and in a new user namespace even root must heed a file's mode. */
const sandboxed = ({ root, env }, ...argv) =>
  spawnSync("unshare", ["--user", "--net", ...argv], { cwd: root, env, encoding: "utf8" })
const awrIn = (project, ...args) => {
  const { status, stdout, stderr } = sandboxed(project, process.execPath, builtAwr, "--json", ...args)
  return { status, ...JSON.parse(stderr || stdout) }
}
const denyWrites = (folder) => {
  execFileSync("chmod", ["-R", "a-w", folder])
  onTestFinished(() => void execFileSync("chmod", ["-R", "u+w", folder]))
}

it("with loopback down and .git read-only, work is claimed, run, inspected and finished, or the denied path is named", async () => {
  const main = await projectOf({ id: "A" }, { id: "B" })
  const other = worktreeOf(main, "other")
  denyWrites(join(main.root, ".git"))
  expect(sandboxed(main, "touch", ".git/new").status).not.toBe(0)

  for (const [project, key] of [
    [main, "A"],
    [other, "B"]
  ]) {
    const run = job.with(3, key)
    expect(awrIn(project, "start", key)).toMatchObject({ status: 0, work: { external_key: key } })
    expect(awrIn(project, ...run, "--", "true").message).toMatch(/denies loopback.*the key is unused/)
    expect(awrIn(project, ...run, "--wait", "--", "true").status).toBe(0)
    expect(awrIn(project, "execution", "inspect", key).observation.status).toBe("succeeded")
    expect(awrIn(project, "verify", "--", "true").status).toBe(0)
    expect(awrIn(project, "done", "--check", "1=Seen")).toMatchObject({ status: 0, completion: "verified" })
  }

  denyWrites(join(main.root, ".awr"))
  expect(awrIn(other, "start", "A").message).toContain(join(main.root, ".awr/journal.db"))
})

it("a whole workflow connects to nothing but loopback, looks up no name, and prints pure JSON", async () => {
  const log = folderWith({ log: "" })
  const env = {
    NODE_OPTIONS: `--require ${JSON.stringify(join(repository, "test/hosts/record-connections.cjs"))}`,
    CONNECTION_LOG: join(log.root, "log")
  }
  const project = folderWith({ "work-ledger.yaml": ledgerOf({ id: "A" }, { id: "B" }) }).with({ env })
  const input = JSON.stringify({ session_id: "one", cwd: project.root, hook_event_name: "UserPromptSubmit" })
  const awr = (...args) => {
    const options = { cwd: project.root, env: project.env, input, encoding: "utf8" }
    const { status, stdout, stderr } = spawnSync(process.execPath, [builtAwr, "--json", ...args], options)
    expect([args, status, stderr]).toEqual([args, 0, ""])
    return JSON.parse(stdout)
  }

  awr("init", "--accept")
  awr("client", "install", "--client", "claude", "--accept")
  awr("start")
  awr("client", "hook", "--client", "claude")
  awr("save", "--next", "Finish")
  awr(...job, "--", "timeout", "30", "sh", "-c", "until [ -e go ]; do sleep 0.1; done")
  await eventually(() => awr("execution", "inspect", "job").observation.basis).toBe("loopback_probe")
  project.write("go", "")
  await eventually(() => awr("execution", "inspect", "job").observation.basis).toBe("completion_event")
  awr("handoff", "export")
  awr("verify", "--", "sh", "-c", "echo noise; echo noise >&2")
  awr("done", "--check", "1=Seen")
  const server = await connectToProcess(project)
  await server.ok("start")
  await server.client.close()
  awr("uninstall", "--accept")

  const seen = new Set(log.read("log").trimEnd().split("\n"))
  expect([...seen]).toEqual(expect.arrayContaining(["start __supervise", "connect 127.0.0.1"]))
  // Node passes even a literal address to its lookup, which returns it without asking anyone.
  expect([...seen].filter((line) => !/^start |^(connect|listen|lookup) 127\.0\.0\.1$/.test(line))).toEqual([])
})
