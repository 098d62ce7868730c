import Sqlite from "better-sqlite3"
import * as Effect from "effect/Effect"
import { once } from "node:events"
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs"
import { connect, createServer } from "node:net"
import { join } from "node:path"
import { describe, expect, it, onTestFinished } from "vitest"
import { fakeClock } from "../../src/layers/Test.ts"
import { makePool } from "../../src/layers/journal/engines/postgres-pool.ts"
import { migrationsIn, openServerJournal, schemaOf } from "../../src/layers/journal/engines/postgres-schema.ts"
import { serverIn } from "../../src/layers/journal/engines/setting.ts"
import { LockTimeout } from "../../src/services/Call.ts"
import { Journal } from "../../src/services/Journal.ts"
import { put } from "../../src/services/domain/journal/records.ts"
import { spawnBoard } from "../support/board.ts"
import { describeContract } from "../support/journal-contract.ts"
import { connectToProcess } from "../support/mcp.ts"
import { team as registered, serveBuilt } from "../support/mcp-http.ts"
import {
  eventually,
  folderWith,
  keysOf,
  labels,
  minutes,
  projectAt,
  projectWith,
  scripted,
  temporaryFolder,
  worktreeOf
} from "../support/project.ts"
import { cloneOf, freePort, originOf, password, usePostgres } from "./server.ts"

const server = usePostgres()

const team = async (...items) => {
  const origin = await originOf(...(items.length > 0 ? items : [{ id: "A" }, { id: "B", depends_on: ["A"] }]))
  return { origin, laptop: cloneOf(origin, server, "laptop"), runner: cloneOf(origin, server, "runner") }
}
const onServer = (project, url = server.url) => project.with({ env: { AWR_JOURNAL: url, AWR_MACHINE: "laptop" } })
const schemaFor = async (project) => schemaOf((await project.json("status")).snapshot.project_id)
const history = async (project) => (await project.json("event", "history", "--limit", "1000")).events
const waitForGo =
  "setInterval(() => require('fs').existsSync('go') && process.exit(), 20); setTimeout(process.exit, 6e4, 1)"
const finish = async (project, key) => {
  await project.json("start", key)
  await project.json("verify", "--", process.execPath, "-e", "0")
  return project.json("done", "--check", "1=Ran it")
}

describeContract(async () => (await team()).laptop)

describe("clones on one server", () => {
  it("the board shows what another clone holds and asks", async () => {
    const { laptop, runner } = await team()
    const { url } = await spawnBoard(laptop)
    const ask = async (path) => (await fetch(url + path)).json()
    expect((await ask("pulse")).cards).toEqual([])
    await runner.as("builder").json("start", "A")
    await runner.as("builder").json("save", "--next", "Wait", "--ask", "Which rate?")
    expect(await ask("pulse")).toMatchObject({
      cards: [{ key: "A", holder: { name: "builder", checkout: expect.stringContaining("runner") } }],
      needs: [{ kind: "question", text: "Which rate?" }]
    })
    expect((await ask("item?key=A")).context.text).toContain("Which rate?")
  })

  it("8 racers in two new clones give one winner, 5 times", async () => {
    const keys = ["A", "B", "C", "D", "E"]
    const { laptop, runner } = await team(...keys.map((id) => ({ id })))
    for (const key of keys) {
      const racers = Array.from({ length: 8 }, (_, at) => (at % 2 ? laptop : runner).as(`${key}-${at}`))
      const results = await Promise.all(racers.map((racer) => racer.spawn("start", key, "--json")))
      const winners = results.filter(({ code }) => code === 0).map(({ out }) => out.session.agent_id)
      expect(winners).toHaveLength(1)
      const told = results.filter(({ code }) => code !== 0).map(({ error }) => [error.code, error.details.holder])
      expect(told).toEqual(Array(7).fill(["ClaimConflict", winners[0]]))
    }
    const checkouts = (await laptop.json("event", "history", "--event-type", "source.registered")).events
    expect(checkouts).toHaveLength(2)
    expect(existsSync(join(laptop.root, ".awr/journal.db"))).toBe(false)
    expect(laptop.git("status", "--porcelain", ".awr")).toBe("")
  })

  it("a take-over shows the checkpoint that the other clone saved, and refuses its later writes", async () => {
    const { laptop, runner } = await team()
    await laptop.json("start")
    await laptop.json("save", "--did", "Wrote the test", "--next", "Make it pass", "--open-loop", "Rounding")
    expect((await runner.refusal("start", "A")).message).toMatch(/held by tester in main on laptop#/)
    expect(await runner.text("start", "A", "--take-over")).toMatch(/Make it pass[^]*Rounding[^]*Wrote the test/)
    expect((await laptop.refusal("save", "--next", "Mine")).code).toBe("ClaimConflict")
  })

  it("sets a project up on the server directly, at the revision that init reports", async () => {
    const project = onServer(folderWith({ "TODO.md": "- [ ] One\n" }))
    await project.json("init")
    expect(readdirSync(project.root)).toEqual(["TODO.md"])
    const { project_revision } = await project.json("init", "--accept")
    expect((await project.json("status")).project_revision).toBe(project_revision)
  })

  it("serves two projects over HTTP, where a retry after a restart of the database gets its first receipt", async () => {
    const ours = await registered()
    const ada = await (await serveBuilt({ ...ours, env: { ...ours.env, AWR_JOURNAL: server.url } })).as("ada")
    const start = (project) => ada.ok("start", { project, request_id: "1" })
    const first = await start("shop")
    await server.crash()
    expect((await ada.refusal("start", { project: "shop", request_id: "1" })).code).toBe("Storage")
    await server.start()
    expect(await start("shop")).toEqual(first)
    expect((await start("lab")).work.external_key).toBe("L")
    expect((await onServer(ours.shop).refusal("start", "A")).details.holder).toBe("ada")
  })

  it("keeps one connection between an MCP server's calls, replaces a broken one, and ends with its input", async () => {
    const { laptop } = await team()
    const { client, ok } = await connectToProcess(onServer(laptop, `${server.url}?application_name=kept`))
    const backends = () =>
      server.sql("SELECT pid || ' ' || state FROM pg_stat_activity WHERE application_name = 'kept'")
    await ok("start")
    const first = await backends()
    await ok("save", { next: "Go on" })
    expect([first, await backends()]).toEqual([expect.stringMatching(/^\d+ idle$/), first])
    await server.crash().then(server.start)
    await ok("save", { next: "Go on again" })

    // The SDK's client would kill a server that lingered.
    const { _process: child } = client.transport
    child.stdin.end()
    await eventually(() => child.exitCode).toBe(0)
  })

  it("makes no schema for an inspection, and tells doctor of a server that only reads", async () => {
    const { laptop } = await team()
    const schemas = () => server.sql("SELECT count(*) FROM pg_namespace")
    const before = await schemas()
    expect((await laptop.refusal("execution", "inspect", "build")).code).toBe("NotFound")
    expect(await schemas()).toBe(before)
    await laptop.json("start")
    const reader = onServer(laptop, `${server.url}?options=-c%20default_transaction_read_only%3Don`)
    expect((await reader.json("recovery", "inspect")).session.work).toBe("A")
    expect((await reader.run("doctor", "--json")).out.findings).toMatchObject([{ code: "journal_read_only" }])
  })

  it("keeps projects in one database apart", async () => {
    const [one, other] = [await team(), await team()]
    await one.laptop.json("start", "A")
    await other.laptop.json("start", "A")
    expect((await other.runner.json("session", "list")).total).toBe(1)
  })

  it("measures leases by the server's clock, whatever the machines' say", async () => {
    const { laptop, runner } = await team()
    const ahead = runner.with({ time: fakeClock(Date.now() + minutes(600)) })
    const lease = (ms) => ["--ttl-ms", `${ms}`]
    await scripted(laptop).json("session", "start", ...labels("first"), "--work", "A", "--claim", ...lease(minutes(5)))
    expect((await ahead.refusal("start", "A")).code).toBe("ClaimConflict")
    await scripted(laptop).json("work", "claim", "A", "--agent", "first", ...lease(1))
    const behind = runner.with({ time: fakeClock(0) })
    expect((await behind.json("start", "A")).work.external_key).toBe("A")
  })

  it("offers a clone that is behind no work that was completed elsewhere, even a new clone in the same place", async () => {
    const { origin, laptop, runner } = await team()
    await finish(runner, "A")
    expect((await laptop.json("ready")).ready).toEqual([])
    expect((await laptop.refusal("start", "A")).message).toContain("another checkout")

    runner.git("commit", "-am", "Finish A")
    laptop.git("pull", runner.root, "main")
    expect(keysOf((await laptop.json("ready")).ready)).toEqual(["B"])

    rmSync(runner.root, { recursive: true })
    expect((await cloneOf(origin, server, "runner", runner.root).json("ready")).ready).toEqual([])
  })

  it("says when evidence's report is not in this clone", async () => {
    const { laptop, runner } = await team()
    const { evidence } = await finish(runner, "A")
    runner.write("notes.txt", "Looked")
    const record = { external_key: "look", evidence_type: "note", level: "implemented", summary: "Looked" }
    runner.write("evidence.json", JSON.stringify({ ...record, locator: "notes.txt", scope: ["."], work: "A" }))
    await scripted(runner).json("evidence", "add", "--input", "evidence.json")
    const places = async (clone) => (await clone.json("work", "show", "A")).evidence.map(({ report_in }) => report_in)
    expect([await places(runner), await places(laptop)]).toEqual([
      ["checkout", "checkout"],
      ["elsewhere", "journal"]
    ])
    expect(await laptop.text("evidence", "show", "look")).toContain("not in this clone")
    expect((await laptop.json("evidence", "show", evidence.external_key, "--content")).content).toContain("Ran it")
  })

  it("knows another machine's execution only by its journalled result, which outlasts a restart", async () => {
    const { laptop, runner } = await team()
    await runner.json("start")
    await runner.json("execution", "run", "--key", "job", "--purpose", "Wait", "--", process.execPath, "-e", waitForGo)
    const seen = async (clone) => (await clone.json("execution", "inspect", "job")).observation
    await eventually(async () => (await seen(runner)).status).toBe("running")
    expect(await seen(laptop)).toMatchObject({ status: "unknown", reason: expect.stringContaining("machine runner") })
    await server.crash()
    await server.start()
    runner.write("go", "")
    await eventually(() => seen(laptop)).toMatchObject({ status: "succeeded", basis: "completion_event" })
  })
})

describe("what a process remembers of the server", () => {
  const claim = (id) => ({
    id,
    work: "A",
    session_id: "S",
    branch_id: null,
    acquired_at: 1,
    expires_at: null,
    released_at: null
  })
  const adding = (journal, id) => journal.record({ event_type: "note", summary: id, puts: [put("claim", claim(id))] })

  it("gives way to its own writes, a rollback, another's write, and a restore to the same revision", async () => {
    const { laptop, runner } = await team()
    await runner.json("status")
    const copy = join(temporaryFolder(), "copy.db")
    const elsewhere = (step) => Effect.promise(() => runner.use(Effect.flatMap(Journal, step)))
    await laptop.use(
      Effect.gen(function* () {
        const journal = yield* Journal
        const ids = Effect.map(journal.list("claim"), (claims) => claims.map(({ id }) => id).join(""))
        const seen = Effect.all([journal.atOneMoment(ids), journal.transact(ids)])
        expect(yield* seen).toEqual(["", ""])
        const own = yield* journal.atOneMoment(
          Effect.all([ids, journal.transact(Effect.zipRight(adding(journal, "a"), ids)), ids])
        )
        expect(own).toEqual(["", "a", "a"])
        yield* Effect.ignore(journal.transact(Effect.all([adding(journal, "lost"), ids, Effect.fail("no")])))
        expect(yield* seen).toEqual(["a", "a"])

        yield* journal.upkeep.backup(copy)
        yield* elsewhere((other) => adding(other, "b"))
        expect(yield* seen).toEqual(["ba", "ba"])
        yield* elsewhere(({ upkeep }) =>
          Effect.scoped(
            Effect.flatMap(Effect.all([upkeep.openCopy(copy), upkeep.examine()]), ([opened, current]) =>
              opened.restore(current, join(temporaryFolder(), "kept.db"), Effect.void)
            )
          )
        )
        yield* elsewhere((other) => adding(other, "c"))
        expect(yield* seen).toEqual(["ca", "ca"])
      })
    )
  })
})

describe("moving", () => {
  it("carries the history, the sessions and the unticked work, and leaves no second journal", async () => {
    const local = await projectWith({ "TODO.md": "- [ ] One\n- [ ] Two\n- [ ] Three\n" })
    const worktree = worktreeOf(local, "side")
    await finish(local, "One")
    await local.json("start", "Two")
    await local.json("save", "--next", "Go on with two")
    await worktree.json("start", "Three")
    const [events, context] = [await history(local), (await local.run("context", "compile")).stdout]

    const shared = onServer(local)
    await shared.json("status")
    expect((await shared.json("runtime", "move")).events_moved).toBe(events.length)
    expect((await history(shared)).slice(1)).toEqual(events)
    expect((await shared.run("context", "compile")).stdout).toBe(context)
    expect(context).toContain("Go on with two")
    expect((await shared.json("work", "show", "One")).work.status).toBe("completed")
    await shared.json("save", "--next", "Still mine")
    await onServer(worktree).json("save", "--next", "And mine")
    expect((await shared.json("doctor", "--database-only")).ok).toBe(true)
    expect((await local.refusal("start")).message).toContain("has been moved")
    expect((await cloneOf(local, server, "runner").refusal("start", "Two")).code).toBe("ClaimConflict")
  })

  it("keeps a worktree's work through leaving the server and coming back, whatever the worktree is called", async () => {
    const { origin } = await team()
    const worktree = worktreeOf(origin, "fix@2")
    await worktree.json("start", "A")
    await onServer(origin).json("runtime", "move")
    await onServer(worktree).json("save", "--next", "Mine on the server")

    const { backup } = await onServer(origin).json("runtime", "backup")
    await server.sql(`DROP SCHEMA ${await schemaFor(onServer(origin))} CASCADE`)
    rmSync(join(origin.root, ".awr/journal.db"))
    await origin.json("runtime", "restore", backup.path)
    await onServer(origin).json("runtime", "move")
    await onServer(worktree).json("save", "--next", "Mine again")
  })

  it("can be repeated when it was cut off before the local journal was marked", async () => {
    const { origin } = await team()
    await origin.json("start")
    const { project_revision } = await onServer(origin).json("runtime", "move")
    new Sqlite(join(origin.root, ".awr/journal.db")).exec("PRAGMA user_version = 1").close()
    expect((await onServer(origin).json("runtime", "move")).project_revision).toBe(project_revision)
    expect((await origin.refusal("status")).message).toContain("has been moved")
  })

  it("merges no two histories, and then leaves the local journal in use", async () => {
    const { origin, runner } = await team()
    await origin.json("start")
    await runner.json("start")
    expect((await onServer(origin).refusal("runtime", "move")).code).toBe("MutationConflict")
    expect((await origin.refusal("runtime", "move")).code).toBe("InvalidInput")
    await origin.json("save", "--next", "Go on")
  })

  it("restores under another machine's execution only by force", async () => {
    const { laptop, runner } = await team()
    await runner.json("start")
    const { backup } = await laptop.json("runtime", "backup")
    await runner.json("execution", "run", "--key", "job", "--purpose", "Wait", "--", process.execPath, "-e", waitForGo)
    const seen = async () => (await runner.json("execution", "inspect", "job")).observation
    await eventually(seen).toMatchObject({ status: "running" })
    const { receipt_path } = (await runner.json("execution", "show", "job")).execution
    const restore = ["runtime", "restore", backup.path]

    expect(await laptop.text("runtime", "restore-preview", backup.path)).toMatch(/running +job on runner/)
    const { message, hint } = await laptop.refusal(...restore)
    expect([message, hint]).toEqual([expect.stringContaining("job on runner"), expect.stringMatching(/--force$/)])
    expect((await runner.refusal(...restore, "--force")).message).toContain("Still running: job")
    const { preview } = await laptop.json(...restore, "--force")
    expect(preview.executions_live).toEqual([{ key: "job", status: "unknown", machine: "runner" }])

    runner.write("go", "")
    await eventually(() => existsSync(receipt_path)).toBe(true)
    expect((await laptop.json("execution", "list")).total).toBe(0)
    expect((await laptop.json("doctor", "--database-only")).ok).toBe(true)
  })

  it("restores a server's backup to the server, and to a file", async () => {
    const { laptop, runner } = await team()
    await finish(laptop, "A")
    await runner.json("status")
    const before = await history(laptop)
    const { backup } = await laptop.json("runtime", "backup", "--to", temporaryFolder())
    await server.sql(`DROP SCHEMA ${await schemaFor(laptop)} CASCADE`)
    for (const project of [laptop, projectAt(runner.root)]) {
      await project.json("runtime", "restore", backup.path)
      expect((await history(project)).slice(-before.length)).toEqual(before)
    }
  })
})

describe("its tables", () => {
  const open = (schema, ...next) =>
    Effect.flatMap(Effect.flatMap(serverIn(server.url), makePool), (it) =>
      openServerJournal(it, schema, [...migrationsIn(schema), ...next])
    )
  const attempt = (effect) => Effect.runPromise(Effect.either(Effect.scoped(effect)))

  it("hold events that cannot be changed", async () => {
    const schema = await schemaFor((await team()).laptop)
    await expect(server.sql(`DELETE FROM ${schema}.events`)).rejects.toThrow("events are immutable")
  })

  it("migrate whole or not at all, with a copy first, and are then refused by an older AWR", async () => {
    const { laptop } = await team()
    const schema = await schemaFor(laptop)
    const widen = `ALTER TABLE ${schema}.events ADD origin TEXT`
    expect((await attempt(open(schema, [widen, "NO SUCH STATEMENT"])))._tag).toBe("Left")
    const { project_revision } = await laptop.json("start")
    expect((await attempt(open(schema, [widen])))._tag).toBe("Right")
    expect(await server.sql(`SELECT count(*) FROM ${schema}.events_format_1`)).toBe(`${project_revision}`)
    expect((await laptop.refusal("save", "--next", "More")).message).toContain("has format 2")
  })

  it("acknowledge no transaction in which a failure was swallowed, and give up on a held lock", async () => {
    const schema = await schemaFor((await team()).laptop)
    const swallowing = ({ transact, query }) => transact(Effect.ignore(query((sql) => sql`SELECT 1 / 0`)))
    expect((await attempt(Effect.flatMap(open(schema), swallowing)))._tag).toBe("Left")
    const impatient = Effect.provideService(open(schema), LockTimeout, 1000)
    const second = () => attempt(Effect.flatMap(impatient, ({ transact }) => transact(Effect.void)))
    const held = await attempt(Effect.flatMap(open(schema), ({ transact }) => transact(Effect.promise(second))))
    expect(held.right.left.hint).toContain("Another writer")
  })
})

describe("a server that cannot be used", () => {
  const listening = async (onSocket) => {
    const sockets = []
    const listener = createServer((socket) => sockets.push(socket.on("error", () => {})) && onSocket(socket))
    await once(listener.listen(0, "127.0.0.1"), "listening")
    onTestFinished(() => sockets.forEach((socket) => socket.destroy()) ?? void listener.close())
    return server.url.replace(`:${server.port}/`, `:${listener.address().port}/`)
  }

  it.each([
    ["is down", async () => server.url.replace(`:${server.port}/`, `:${await freePort()}/`), "ECONNREFUSED"],
    ["never answers", () => listening(() => {}), /timed out|timeout/],
    ["refuses the password", () => server.url.replace("s3cr", "s3crx"), "password authentication failed"],
    ["offers no TLS", () => `${server.url}?sslmode=verify-full`, "does not support SSL"],
    ["lacks the database", () => `${server.url}2`, "does not exist"]
  ])("%s: a clear error, no local journal, no password, and the hook lets its host go on", async (_, url, words) => {
    const clone = onServer((await team()).laptop, await url())
    const { code, stdout, stderr, error } = await clone.spawn("start", "--json")
    expect([code, error.code]).toEqual([1, "Storage"])
    expect(error.message).toMatch(words)
    expect(error.message).toContain("postgres://awr@127.0.0.1:")
    const stdin = JSON.stringify({ session_id: "one", cwd: clone.root, hook_event_name: "SessionStart" })
    const hook = await clone.with({ stdin }).run("client", "hook")
    expect(hook.code).toBe(0)
    expect(stdout + stderr + hook.stdout + hook.stderr).not.toContain("s3cr")
    expect(existsSync(join(clone.root, ".awr/journal.db"))).toBe(false)
  })

  it("says that a write may have happened when the answer to its commit is lost, and a retry doubles nothing", async () => {
    const { laptop } = await team()
    const note = ["event", "append", "--type", "note", "--summary", "Once", "--request-key", "once"]
    const revision = ["--expected-revision", `${(await laptop.json("status")).project_revision}`]
    const url = await listening((near) => {
      const far = connect(server.port, "127.0.0.1")
      let committing = false
      near.on("data", (bytes) => far.write(bytes, () => (committing ||= bytes.includes("; COMMIT"))))
      far.on("data", (bytes) => (committing ? near.destroy() : near.write(bytes)))
      near.on("close", () => far.destroy())
    })
    expect((await onServer(laptop, url).refusal(...note, ...revision)).details.write_outcome).toBe("unknown")
    const { event } = await laptop.json(...note, ...revision)
    expect((await history(laptop)).filter(({ summary }) => summary === "Once")).toMatchObject([{ id: event.id }])
  })
})

it("stores the password nowhere", async () => {
  const { laptop } = await team()
  await laptop.json("client", "install", "--client", "codex", "--accept")
  await finish(laptop, "A")
  const printed = await Promise.all(
    [["runtime", "backup"], ["doctor"], ["uninstall"]].map((args) => laptop.spawn(...args))
  )
  expect(printed.map(({ code }) => code)).toEqual([0, 0, 0])
  const files = readdirSync(laptop.root, { recursive: true }).map((name) => join(laptop.root, name))
  const stored = files.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path, "latin1"))
  expect(JSON.stringify([printed, stored])).not.toContain(password.slice(0, 4))
})
