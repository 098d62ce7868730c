import Database from "better-sqlite3"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import { spawn } from "node:child_process"
import { once } from "node:events"
import { existsSync, readFileSync, symlinkSync } from "node:fs"
import { connect as connectTo } from "node:net"
import { join } from "node:path"
import { describe, expect, it, onTestFinished } from "vitest"
import { AroundStatement } from "../../src/layers/sql/sqlite.ts"
import { listen } from "../../src/programs/mcp/http/listen.ts"
import { inOwnProcess } from "../../src/programs/mcp/http/processes.ts"
import { readOptions } from "../../src/programs/mcp/options.ts"
import { damage, damages } from "../support/faults-damage.ts"
import { registryOf, serve, serveBuilt, team, tokens } from "../support/mcp-http.ts"
import { eventually, keysOf } from "../support/project.ts"

const shop = { project: "shop" }
const labels = { agent: "coder", provider: "test", model: "none" }
const revisionFor = async (mcp) => (await mcp.ok("operation_get", { ...shop, request_id: "none" })).project_revision

describe("access over HTTP", () => {
  it("refuses a missing, wrong or read-only token, and another project's key", async () => {
    const ours = await team()
    const server = await serve(ours)
    await expect(server.withToken(undefined)).rejects.toMatchObject({ code: 401 })
    await expect(server.withToken(`${tokens.ada}0`)).rejects.toMatchObject({ code: 401 })

    const viewer = await server.as("viewer")
    expect((await viewer.ok("work_get", { ...shop, work: "A" })).work.external_key).toBe("A")
    expect((await viewer.client.listTools()).tools.filter((tool) => !tool.annotations.readOnlyHint)).toEqual([])
    const bob = await server.as("bob")
    const writes = (await bob.client.listTools()).tools.filter((tool) => !tool.annotations.readOnlyHint)
    expect(writes.length).toBeGreaterThan(15)
    for (const { name, inputSchema } of writes) {
      expect(inputSchema.required).toEqual(expect.arrayContaining(["project", "request_id"]))
      expect((await viewer.refusal(name.slice(4), shop)).details.rule).toBe("read_only_grant")
    }

    expect(await bob.refusal("work_list", { project: "lab" })).toEqual(await bob.refusal("work_list", { project: "x" }))
    expect((await bob.refusal("start", { project: "lab", request_id: "1" })).code).toBe("NotFound")
    expect((await bob.refusal("work_list")).code).toBe("InvalidInput")
    expect((await bob.ok("projects_list")).projects).toMatchObject([{ key: "shop", access: "write" }])
    for (const project of [ours.shop, ours.lab]) expect((await project.json("session", "list")).total).toBe(0)
  })

  it("gives no advice that holds only for a local caller", async () => {
    const ada = await (await serve(await team())).as("ada")
    expect(JSON.stringify(await ada.client.listTools())).not.toContain("AWR_AGENT")
    await ada.ok("start", { ...shop, request_id: "1" })
    const { hint } = await ada.refusal("done", { ...shop, request_id: "2", checks: ["1=Seen"] })
    expect(hint).toMatch(/awr verify[^]*--session ID/)
  })

  it("checks the host, the origin and the size of a request", async () => {
    const ours = await team('allowed_hosts = ["127.0.0.1", "awr.test:443"]\nallowed_origins = ["https://app.test"]')
    const { post } = await serve(ours)
    const statusOf = async (...request) => (await post(...request)).status
    expect(await statusOf({ host: "AWR.test:443", origin: "https://app.test" })).toBe(200)
    for (const host of ["awr.test:444", "awr.test", "127.0.0.1.other.test"]) expect(await statusOf({ host })).toBe(403)
    for (const origin of ["http://app.test", "null", ""]) expect(await statusOf({ origin })).toBe(403)
    expect(await statusOf({ "content-length": 2 * 2 ** 20 + 1 }, null)).toBe(413)
  })

  it("answers a client that offers an upgrade, and closes after a refusal", async () => {
    const { post } = await serve(await team())
    expect(await post({ connection: "Upgrade", upgrade: "h2c" })).toMatchObject({ status: 200, body: { result: {} } })
    expect((await post({ authorization: "Bearer no" })).headers).toMatchObject({
      connection: "close",
      "content-type": "application/json",
      "www-authenticate": 'Bearer realm="awr"'
    })
  })

  it("says when its port is taken", async () => {
    const ours = await team()
    const port = Number(new URL((await serve(ours)).url).port)
    const second = Effect.flatMap(registryOf(ours), (registry) =>
      listen({ host: "127.0.0.1", port }, registry, [], { tools: "core" })
    )
    const { message, hint } = await Effect.runPromise(Effect.flip(Effect.scoped(second)))
    expect(message).toMatch(new RegExp(`^Cannot listen on 127.0.0.1:${port}: .*EADDRINUSE`))
    expect(hint).toContain("--listen")
  })

  it("limits each client's requests, and failed authentications", async () => {
    let now = 0
    const { post } = await serve(await team("requests_per_minute = 2"), { now: () => now })
    const call = (id) => ({ jsonrpc: "2.0", id, method: "tools/call", params: { name: "awr_projects_list" } })
    expect((await post({}, [1, 2, 3].map(call))).body.map((answer) => "result" in answer)).toEqual([true, true, false])
    now = 15_000
    expect(await post()).toMatchObject({ status: 429, headers: { "retry-after": "45" } })
    for (let tries = 0; tries < 20; tries++) expect((await post({ authorization: "Bearer no" })).status).toBe(401)
    expect(await post({ authorization: "Bearer no" })).toMatchObject({ status: 429, headers: { "retry-after": "60" } })
    expect((await post({ authorization: `Bearer ${tokens.bob}` })).status).toBe(200)
    now = 60_000
    expect((await post()).status).toBe(200)
  })

  it("keeps a call inside the registered project", async () => {
    const ours = await team()
    const bob = await (await serve(ours)).as("bob")
    expect((await bob.refusal("work_list", { ...shop, cwd: ours.lab.root })).message).toMatch(/^cwd is unexpected/)
    symlinkSync(ours.lab.root, join(ours.shop.root, "link"))
    const completion = { ...shop, work: "A", evidence_key: "e", source_sha: "a".repeat(40), level: "locally_verified" }
    for (const report of ["../absent", `file://${ours.lab.root}/work-ledger.yaml`, "link/work-ledger.yaml"])
      expect((await bob.refusal("completion_prepare", { ...completion, report })).message).toBe(
        "report lies outside the project."
      )
    ours.shop.write(".awr/project.toml", ours.lab.read(".awr/project.toml"))
    expect((await bob.refusal("work_list", shop)).message).toContain("no longer has the project_id")
  })
})

describe("callers over HTTP", () => {
  it("are never the server's user, nor one another, whatever names they give", async () => {
    const ours = await team()
    const ambient = { AWR_AGENT: "local", CODEX_THREAD_ID: "t", CLAUDE_CODE_SESSION_ID: "c" }
    const server = await serve({ ...ours, env: { ...ours.env, ...ambient } })
    const [ada, bob] = [await server.as("ada"), await server.as("bob")]
    const local = await ours.shop.as("local").json("start", "C")
    const started = await ada.ok("start", { ...shop, request_id: "1" })
    expect(started.session).toMatchObject({ agent_id: "ada", caller: { kind: "agent", name: "http:ada/ada" } })

    const save = { ...shop, next: "Go on", request_id: "2" }
    for (const name of [{}, { agent: "ada" }, { agent: "local" }, { agent: "http:ada/ada" }])
      expect((await bob.refusal("save", { ...save, ...name })).message).toBe("You have no work under way.")
    for (const { session } of [started, local])
      expect((await bob.refusal("save", { ...save, session: session.id })).details.rule).toBe("foreign_session")
    expect((await bob.ok("session_get", { ...shop, session: started.session.id })).session.status).toBe("active")

    const inChat = { ...shop, ...labels, conversation: "chat", request_id: "3" }
    await ada.ok("session_start", { ...inChat, work: "B", expected_revision: await revisionFor(ada) })
    await bob.refusal("save", { ...save, conversation: "chat" })
    await bob.refusal("save", save, { threadId: "chat" })
    expect((await ada.ok("save", save, { threadId: "chat" })).checkpoint.work).toBe("B")

    await bob.ok("session_resume", {
      ...inChat,
      session: started.session.id,
      expected_revision: await revisionFor(bob)
    })
    expect((await ada.refusal("save", { ...save, request_id: "4" })).code).toBe("ClaimConflict")
  })
})

describe("a write over HTTP", () => {
  it("returns its first receipt when retried, also after a restart", async () => {
    const ours = await team()
    const first = await serve(ours)
    const ada = await first.as("ada")
    expect((await ada.refusal("start", shop)).message).toBe("request_id is missing.")
    const made = []
    const write = async (tool, given) => {
      const args = { ...shop, ...given, request_id: tool }
      made.push({ tool, args, result: await ada.ok(tool, args) })
    }
    await write("start", { new: "Only once" })
    await write("save", { next: "Go on" })
    await write("event_append", { event_type: "note", summary: "Hello", expected_revision: await revisionFor(ada) })
    await write("stop", { blocked: "No rate" })
    const revision = await revisionFor(ada)
    await first.stop()

    const second = await serve(ours)
    const again = await second.as("ada")
    for (const { tool, args, result } of made) {
      expect(await again.ok(tool, args)).toEqual(result)
      expect(await again.ok("operation_get", { ...shop, request_id: tool })).toMatchObject({
        write_outcome: "committed",
        result
      })
    }
    expect(await revisionFor(again)).toBe(revision)
    expect((await again.refusal("start", { ...shop, request_id: "start" })).code).toBe("MutationConflict")
    expect((await again.ok("start", { project: "lab", request_id: "start" })).work.external_key).toBe("L")
    expect((await (await second.as("bob")).ok("operation_get", { ...shop, request_id: "start" })).found).toBe(false)
  })

  it("that was interrupted between its steps does none of them twice", async () => {
    const ours = await team()
    let broken = true
    const failing = (run, { text }) =>
      Effect.suspend(() => {
        const filed = ours.shop.read("work-ledger.yaml").includes("Only once")
        return broken && filed && /^insert/i.test(text.trim()) ? Effect.fail(new Error("disk I/O error")) : run
      })
    const edges = { statements: Layer.succeed(AroundStatement, failing) }
    const ada = await (await serve(ours, { edges, tools: "core" })).as("ada")
    const request = { ...shop, request_id: "1" }
    await ada.refusal("start", { ...request, new: "Only once" })
    broken = false
    expect((await ada.ok("operation_get", request)).write_outcome).toBe("unknown")
    await ada.ok("operation_recover", { ...request, expected_revision: await revisionFor(ada) })
    expect((await ours.shop.json("session", "list")).total).toBe(0)
    expect((await ada.ok("start", { ...request, new: "Only once" })).text).toContain("Only once")
    expect((await ada.ok("operation_get", request)).write_outcome).toBe("committed")
    expect(ours.shop.read("work-ledger.yaml").match(/Only once/g)).toHaveLength(1)
  })

  it("gets past a damaged index, as does a read with --refresh", async () => {
    const ours = await team()
    const ada = await (await serve(ours, { refresh: true })).as("ada")
    for (const [name, how] of Object.entries(damages)) {
      damage(ours.shop, "index.db", how)
      expect((await ada.ok("start", { ...shop, request_id: name })).work.external_key).toBe("A")
    }
    damage(ours.shop, "index.db", (bytes) =>
      Buffer.from(bytes.toString("latin1").replaceAll('"title":', "garbage!"), "latin1")
    )
    expect((await ada.ok("work_get", { ...shop, work: "B" })).work.title).toBe("Do B")
  })
})

describe("the registry", () => {
  it("names the file and the key of each fault, and never a token", async () => {
    const ours = await team()
    const sound = ours.home.read("registry.toml")
    const id = /project_id = "(\w+)"/.exec(sound)[0]
    const faults = [
      ["version = 1", "version = 2", {}, "version must be 1"],
      ["version = 1", "", {}, "version is missing", "version = 1"],
      [/$/, '\nallowed_hosts = ["a"]', {}, "allowed_hosts is unexpected", "above the first table"],
      [/\[\[projects[^]*/, "[projects]", {}, "projects must be a list", "[[projects]]"],
      ['["shop", "lab"]', '"shop"', {}, "clients.0.write must be a list", 'write = ["orchard"]'],
      [id, 'project_id = "other"', {}, "projects.0.project_id does not match", id],
      [id, "", {}, "projects.0.project_id is missing", id],
      [ours.lab.root, "absent", {}, "projects.1.root: "],
      ['key = "lab"', 'key = "shop"', {}, "projects.1.key repeats"],
      ['"shop", "lab"', '"shops"', {}, 'clients.0.write names "shops"'],
      ['"BOB_TOKEN"', `"${tokens.bob}"`, {}, "clients.1.token_env names a variable, which is not set"],
      ['"BOB_TOKEN"', tokens.bob, {}, /line \d+: /],
      ["", "", { BOB_TOKEN: undefined }, "clients.1.token_env names BOB_TOKEN, which is not set"],
      ["", "", { BOB_TOKEN: tokens.bob.slice(1) }, "under 32 characters"],
      ["", "", { BOB_TOKEN: `${tokens.bob}\r` }, "a line break"],
      ["", "", { BOB_TOKEN: tokens.ada }, "clients.1.token_env gives the same token as clients.0"],
      ["", "", { AWR_JOURNAL: join(ours.home.root, "one.db") }, "would all share"]
    ]
    for (const [from, to, env, problem, advice = ""] of faults) {
      ours.home.write("registry.toml", sound.replace(from, to))
      const { message, hint } = await Effect.runPromise(
        Effect.flip(registryOf({ ...ours, env: { ...ours.env, ...env } }))
      )
      expect(message).toMatch(/^registry.toml: /)
      expect(message).toMatch(problem)
      expect(hint).toContain(advice)
      expect(message + hint).not.toMatch(/a1a1|b2b2/)
    }
    ours.home.write("registry.toml", `\uFEFF${sound.replaceAll("\n", "\r\n")}`)
    expect((await Effect.runPromise(registryOf(ours))).clients).toHaveLength(3)
  })

  it("goes with an address, and without --project", () => {
    const read = (words) => readOptions(words.split(" "))
    expect(Either.getOrThrow(read("--registry r --listen [::1]:0")).http).toEqual({
      registry: "r",
      host: "[::1]",
      port: 0
    })
    for (const words of [
      "--registry r",
      "--listen a:1",
      "--registry r --listen 80",
      "--registry r --listen a:65536",
      "--registry r --listen a:1 --project p"
    ])
      expect(Either.isLeft(read(words))).toBe(true)
  })
})

describe("the server's processes", () => {
  it("end a call that overruns or whose process dies, and start afresh", async () => {
    const children = []
    const scripts = ["process.on('message', () => {})", "process.on('message', () => process.exit(1))"]
    const start = () => {
      children.push(
        spawn(process.execPath, ["-e", scripts[children.length]], {
          env: {},
          stdio: ["ignore", "ignore", "ignore", "ipc"]
        })
      )
      return children.at(-1)
    }
    const calls = (patience, count) =>
      Effect.flatMap(inOwnProcess(start, patience), (run) =>
        Effect.all(Array(count).fill(run({})), { concurrency: "unbounded" })
      ).pipe(
        Effect.map((results) => results.map(({ structuredContent }) => structuredContent.details.write_outcome)),
        Effect.scoped,
        Effect.runPromise
      )
    expect(await calls({ turnMs: 250, callMs: 300 }, 2)).toEqual(["unknown", "not_recorded"])
    expect(await calls({ turnMs: 60_000, callMs: 60_000 }, 1)).toEqual(["unknown"])
    expect(children.map(({ signalCode, exitCode }) => signalCode ?? exitCode)).toEqual(["SIGKILL", 1])
  })

  it("do nothing for a call that its own client cancels while it waits", async () => {
    const ours = await team()
    const server = await serveBuilt(ours)
    const lock = new Database(join(ours.shop.root, ".awr/journal.db")).exec("BEGIN IMMEDIATE")
    onTestFinished(() => void lock.close())
    const start = async (id, work) => {
      const params = { name: "awr_start", arguments: { ...shop, work, agent: work, request_id: work } }
      return (await server.post({}, { jsonrpc: "2.0", id, method: "tools/call", params })).body.result.structuredContent
    }
    const cancel = (name, requestId) =>
      fetch(server.url, {
        method: "POST",
        headers: {
          authorization: `Bearer ${tokens[name]}`,
          accept: "application/json, text/event-stream",
          "content-type": "application/json"
        },
        body: JSON.stringify({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId } })
      })
    const calls = []
    for (const [id, work] of ["A", "B", "C"].entries()) {
      calls.push(start(id, work))
      // The server has taken that call by the time that it answers a later request.
      await server.post()
    }
    await cancel("ada", 1)
    await cancel("bob", 2)
    lock.exec("ROLLBACK")
    expect(await Promise.all(calls)).toMatchObject([
      { ok: true },
      { details: { write_outcome: "not_recorded" } },
      { ok: true }
    ])
    expect(keysOf((await ours.shop.json("ready")).ready)).toEqual(["B"])
  })

  it("serve one project while another is locked, hold no token, and answer the call under way on SIGTERM", async () => {
    const ours = await team()
    const server = await serveBuilt({ ...ours, env: { ...ours.env, COPY: `Bearer ${tokens.bob}` } })
    const ada = await server.as("ada")
    const lock = new Database(join(ours.shop.root, ".awr/journal.db"))
    onTestFinished(() => void lock.close())
    lock.exec("BEGIN IMMEDIATE")
    const underWay = ada.ok("start", { ...shop, request_id: "1" })
    expect((await ada.ok("start", { project: "lab", request_id: "1" })).work.external_key).toBe("L")

    const { pid } = server.child
    const listing = `/proc/${pid}/task/${pid}/children`
    if (existsSync(listing)) {
      const children = () => readFileSync(listing, "utf8").match(/\d+/g)
      await eventually(children).toHaveLength(2)
      for (const child of children())
        expect(readFileSync(`/proc/${child}/environ`, "utf8")).not.toMatch(/a1a1|b2b2|c3c3/)
    }
    // A connection that says nothing must not hold the shutdown up.
    await once(
      connectTo(new URL(server.url).port, "127.0.0.1").on("error", () => {}),
      "connect"
    )
    server.child.kill("SIGTERM")
    await eventually(server.printed).toContain("Stopping")
    await expect(
      server.post({ connection: "close" }).then(
        ({ status }) => status,
        ({ code }) => code
      )
    ).resolves.toBeOneOf([503, "ECONNREFUSED", "ECONNRESET"])
    lock.exec("ROLLBACK")
    expect((await underWay).work.external_key).toBe("A")
    expect(await server.ended).toEqual([0, null])
    expect(server.printed()).toBe(`Listening on ${server.url}\nStopping, once the calls under way are answered.\n`)
  })
})
