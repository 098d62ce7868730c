// A throwaway project, and the CLI run against it: in this process on the test Layer, or as the built program.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { execFile, execFileSync } from "node:child_process"
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { setImmediate } from "node:timers/promises"
import { fileURLToPath } from "node:url"
import { expect, onTestFinished } from "vitest"
import { Freshness } from "../../src/services/Call.ts"
import { fakeClock, Test } from "../../src/layers/Test.ts"
import { peekAtArguments } from "../../src/programs/cli/argv.ts"
import { runCli } from "../../src/programs/cli/run.ts"
import { findOperation } from "../../src/programs/runtime/catalog.ts"

export const repository = fileURLToPath(new URL("../..", import.meta.url))
export const builtAwr = join(repository, "bin/awr.cjs")

export const temporaryFolder = () => {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "awr-test-")))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }))
  return folder
}

const parsed = (text) => (text.startsWith("{") ? JSON.parse(text) : undefined)
const resultOf = (code, stdout, stderr) => ({ code, stdout, stderr, out: parsed(stdout), error: parsed(stderr) })

/** Every JSON result in every test is held to its operation's output Schema. */
const checkOutput = async (args, { notices, ...out }) => {
  const operation = await Effect.runPromise(findOperation(peekAtArguments(args).words))
  const refusals = out.ok === false && operation.refusal ? [operation.refusal] : []
  const summary = args.join(" ").includes("--response-view summary") ? operation.summary?.output : undefined
  Schema.decodeUnknownSync(summary ?? Schema.Union(operation.output, ...refusals))(out, { onExcessProperty: "error" })
}

const withJson = (args) => ["--json", ...args]

/** The project at `root`, as seen by a caller with the given environment, folder and replaced edges. */
export const projectAt = (root, { env = {}, cwd = root, time = fakeClock(), edges = {}, stdin = "" } = {}) => {
  const scrubbed = { PATH: process.env.PATH, HOME: root, USER: "tester", ...env }
  const servicesFor = (launch) =>
    Test({ ...launch, program: [process.execPath, builtAwr] }, { clock: time.clock, ...edges })

  const run = async (...args) => {
    // See breathe.js.
    await setImmediate()
    const printed = { stdout: "", stderr: "" }
    const terminal = {
      out: (text) => (printed.stdout += text),
      error: (text) => (printed.stderr += text),
      colour: false
    }
    const code = await Effect.runPromise(
      runCli({ args, cwd, env: scrubbed, terminal, stdin: Effect.succeed(stdin) }, servicesFor)
    )
    const result = resultOf(code, printed.stdout, printed.stderr)
    if (result.out && peekAtArguments(args).json) await checkOutput(args, result.out)
    return result
  }
  const succeed = async (args) => {
    const result = await run(...args)
    expect(result.stderr).toBe("")
    expect(result.code).toBe(0)
    return result
  }
  const project = {
    root,
    time,
    env: scrubbed,
    run,
    /** The JSON of a command that must succeed. */
    json: async (...args) => (await succeed(withJson(args))).out,
    /** The text of a command that must succeed. */
    text: async (...args) => (await succeed(args)).stdout,
    /** The error of a command that must fail. */
    refusal: async (...args) => {
      const result = await run(...withJson(args))
      expect(result.code).not.toBe(0)
      return result.error
    },
    /** Runs the built program in a process of its own, on the real clock. */
    spawn: (...args) =>
      new Promise((resolve) =>
        execFile(process.execPath, [builtAwr, ...args], { cwd, env: scrubbed }, (error, stdout, stderr) =>
          resolve(resultOf(error ? (error.code ?? error.signal) : 0, stdout, stderr))
        )
      ),
    /** Runs an Effect on the services themselves. */
    use: (effect, freshness = "source_refresh") =>
      Effect.runPromise(
        Effect.provide(Effect.provideService(effect, Freshness, freshness), servicesFor({ cwd, env: scrubbed }))
      ),
    with: (changes) => projectAt(root, { env, cwd, time, edges, stdin, ...changes }),
    as: (agent) => project.with({ env: { ...env, AWR_AGENT: agent } }),
    conversation: (id) => project.with({ env: { ...env, CODEX_THREAD_ID: id } }),
    read: (path) => readFileSync(join(root, path), "utf8"),
    write: (path, content) => {
      mkdirSync(dirname(join(root, path)), { recursive: true })
      writeFileSync(join(root, path), content)
    },
    edit: (path, from, to) => {
      expect(project.read(path)).toContain(from)
      project.write(
        path,
        project.read(path).replace(from, () => to)
      )
    },
    git: (...args) =>
      execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
        cwd: root,
        env: { ...scrubbed, GIT_CONFIG_NOSYSTEM: "1" },
        encoding: "utf8",
        stdio: "pipe"
      })
  }
  return project
}

/** Waits for something that another process brings about. */
export const eventually = (look) => expect.poll(look, { interval: 30, timeout: 30_000 })

/** A folder with these files, not yet initialized. */
export const folderWith = (files = {}) => {
  const project = projectAt(temporaryFolder())
  for (const [path, content] of Object.entries(files)) project.write(path, content)
  return project
}

export const projectWith = async (files, ...initFlags) => {
  const project = folderWith(files)
  await project.json("init", "--accept", ...initFlags)
  return project
}

/** The example project, initialized. */
export const orchard = async () => {
  const project = folderWith()
  cpSync(join(repository, "examples/orchard"), project.root, { recursive: true })
  await project.json("init", "--accept")
  return project
}

/** A YAML ledger with one goal and these items. Fields that an item leaves out make it well-formed and ready. */
export const ledgerOf = (...items) =>
  [
    "goals:",
    "  - { id: G, title: Ship it, status: active, success_criteria: [It ships] }",
    "work_items:",
    ...items.flatMap(({ id, ...fields }) => [
      `  - id: ${id}`,
      ...Object.entries({
        title: `Do ${id}`,
        status: "ready",
        goal: "G",
        acceptance: [`${id} works`],
        next_action: `Begin ${id}`,
        ...fields
      })
        .filter(([, value]) => value !== undefined)
        .map(([name, value]) => `    ${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`)
    ]),
    ""
  ].join("\n")

export const projectOf = (...items) => projectWith({ "work-ledger.yaml": ledgerOf(...items) })

/** A linked Git worktree of the project, which is committed first. */
export const worktreeOf = (project, name) => {
  if (!existsSync(join(project.root, ".git"))) project.git("init", "--initial-branch=main")
  project.git("add", "-A")
  project.git("commit", "--allow-empty", "-m", "Work so far")
  const root = join(temporaryFolder(), name)
  project.git("worktree", "add", root)
  return projectAt(root, { time: project.time })
}

/** The flag of a script's write, with the revision as it is now. */
export const atRevision = async (project) => [
  "--expected-revision",
  `${(await project.run("--json", "source", "list")).out.project_revision}`
]

/** Runs a script's write at the current revision. */
export const scripted = (project) => ({
  json: async (...args) => project.json(...args, ...(await atRevision(project))),
  refusal: async (...args) => project.refusal(...args, ...(await atRevision(project)))
})

export const labels = (agent) => ["--agent", agent, "--provider", "test", "--model", "none"]

export const minutes = (count) => count * 60_000

export const keysOf = (rows) => rows.map(({ external_key }) => external_key)
