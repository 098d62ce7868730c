import * as Effect from "effect/Effect"
import { once } from "node:events"
import { writeFileSync } from "node:fs"
import { connect, createServer } from "node:net"
import { join } from "node:path"
import { beforeAll, expect, it, onTestFinished } from "vitest"
import { connect as connectTo } from "../../src/layers/journal/engines/postgres.ts"
import { makePool } from "../../src/layers/journal/engines/postgres-pool.ts"
import { serverIn } from "../../src/layers/journal/engines/setting.ts"
import { LockTimeout } from "../../src/services/Call.ts"
import { temporaryFolder } from "../support/project.ts"
import { cloneOf, originOf, password, usePostgres } from "./server.ts"

const server = usePostgres()

let authority
beforeAll(async () => {
  authority = await server.requireTls()
}, 120_000)

const byName = () => server.url.replace("127.0.0.1", "localhost")
const trusting = (url, mode = "verify-full") => `${url}?sslmode=${mode}&sslrootcert=${authority}`
const cloneOn = async (url) => cloneOf(await originOf({ id: "A" }), { url }, "laptop")

it.each(["verify-full", "require"])(
  "works with sslmode=%s and a trusted certificate, without a warning",
  async (mode) => {
    const clone = await cloneOn(trusting(byName(), mode))
    expect(await clone.spawn("start", "--json")).toMatchObject({ code: 0, stderr: "" })
    await clone.json("save", "--next", "Go on")
    expect(await clone.text("start")).toContain("Go on")
  }
)

it("takes sslrootcert=system for the system's authorities, and for verify-full", async () => {
  const clone = await cloneOn(`${byName()}?sslrootcert=system&channel_binding=prefer`)
  const start = (env) => clone.with({ env: { ...clone.env, ...env } }).spawn("start", "--json")
  expect((await start({})).error.message).toMatch(/verify.*certificate|sslrootcert=system/)
  expect(await start({ SSL_CERT_FILE: authority })).toMatchObject({ code: 0, stderr: "" })
  const byAddress = await start({ SSL_CERT_FILE: authority, AWR_JOURNAL: `${server.url}?sslrootcert=system` })
  expect(byAddress.error.message).toContain("does not match")
})

it("takes the password from a password file, without a warning", async () => {
  const PGPASSFILE = join(temporaryFolder(), "pgpass")
  writeFileSync(PGPASSFILE, `*:*:*:awr:${password.replace(":", "\\:")}\n`, { mode: 0o600 })
  const clone = await cloneOn(trusting(`postgres://awr@localhost:${server.port}/team`))
  expect((await clone.spawn("start", "--json")).error.hint).toContain("password")
  expect(await clone.with({ env: { ...clone.env, PGPASSFILE } }).spawn("start", "--json")).toMatchObject({
    code: 0,
    stderr: ""
  })
})

it.each([
  ["an unknown authority", () => `${byName()}?sslmode=verify-full`, /verify.*certificate/, "sslrootcert=/PATH"],
  ["one under sslmode=require", () => `${byName()}?sslmode=require`, /verify.*certificate/, "sslrootcert=/PATH"],
  ["another host's name", () => trusting(server.url), "does not match", "a name that its certificate lists"],
  ["a missing authority file", () => `${trusting(byName())}.gone`, "ca.crt.gone", "a readable file"],
  ["a demand for channel binding", () => `${trusting(byName())}&channel_binding=require`, "channel_binding", "Remove"],
  [
    "the system's authorities under a weaker mode",
    () => `${byName()}?sslmode=require&sslrootcert=system`,
    "sslrootcert=system",
    "sslmode"
  ],
  ["a URL without TLS", byName, "no encryption", "sslmode=verify-full"]
])("refuses %s, with the cause, the next step and no password", async (_, url, cause, step) => {
  const { code, stdout, stderr } = await (await cloneOn(url())).spawn("start", "--json")
  const error = JSON.parse(stderr)
  expect([code, error.code]).toEqual([1, "Storage"])
  expect(error.message).toMatch(cause)
  expect(error.hint).toContain(step)
  expect(stdout + stderr).not.toContain(password.slice(0, 4))
})

it("gives up on a server that falls silent after the handshake", async () => {
  let silent = false
  const relay = createServer((near) => {
    const far = connect(server.port, "127.0.0.1").on("data", (bytes) => silent || near.write(bytes))
    near.on("error", () => {}).on("close", () => far.destroy())
    near.pipe(far.on("error", () => {}))
  })
  await once(relay.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => void relay.close())
  const url = trusting(byName().replace(`:${server.port}/`, `:${relay.address().port}/`))
  const asking = Effect.gen(function* () {
    const { execute } = yield* connectTo(yield* makePool(yield* serverIn(url)), "public")
    silent = true
    return yield* Effect.flip(execute("SELECT 1"))
  })
  const error = await Effect.runPromise(asking.pipe(Effect.scoped, Effect.provideService(LockTimeout, 2000)))
  expect(error.message).toContain("stopped answering")
})
