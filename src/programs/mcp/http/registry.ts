// The registry file: which projects are served, and to whom.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { dirname, isAbsolute, resolve } from "node:path"
import { parse, TomlError } from "smol-toml"
import { decodeInput, describeMismatch } from "../../../services/domain/decode.ts"
import { InvalidInput } from "../../../services/domain/errors.ts"
import { limits } from "../../../services/domain/limits.ts"
import { Files } from "../../../services/Files.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import type { Launch } from "../../../services/Workspace.ts"
import type { ServicesFor } from "../../operations/operation.ts"
import { digestOf } from "./tokens.ts"

const shaped = (fits: (text: string) => boolean, problem: string) =>
  Schema.String.pipe(Schema.filter((text) => fits(text) || problem))

const Name = shaped(
  (text) => /^[\w.-]{1,64}$/.test(text),
  "must be up to 64 letters, digits, dots, dashes or underscores"
)
const Host = shaped((text) => /^(\[[\da-f:.]+\]|[\w.-]+)(:\d+)?$/i.test(text), "must read HOST or HOST:PORT")
const Origin = shaped((text) => /^[a-z][a-z\d+.-]*:\/\/[^/\s*]+$/i.test(text), "must read like https://app.example.com")
const listOf = <A>(item: Schema.Schema<A>) => Schema.optionalWith(Schema.Array(item), { default: () => [] })

const RegistryFile = Schema.Struct({
  version: Schema.Literal(1),
  allowed_hosts: listOf(Host),
  allowed_origins: listOf(Origin),
  requests_per_minute: Schema.optionalWith(
    Schema.Number.pipe(
      Schema.filter((count) => (Number.isInteger(count) && count > 0) || "must be a whole number above 0")
    ),
    { default: () => 600 }
  ),
  // A missing project_id is refused later, when the right one is known.
  projects: Schema.Array(Schema.Struct({ key: Name, root: Schema.String, project_id: Schema.optional(Schema.String) })),
  clients: Schema.Array(Schema.Struct({ id: Name, token_env: Schema.String, read: listOf(Name), write: listOf(Name) }))
})
type RegistryFile = typeof RegistryFile.Type

export interface ServedProject {
  readonly key: string
  readonly root: string
  readonly id: string
  readonly name: string
}

export interface Client {
  readonly id: string
  readonly tokenDigest: Buffer
  readonly grants: ReadonlyMap<string, "read" | "write">
}

export type Registry = Effect.Effect.Success<ReturnType<typeof loadRegistry>>

type Fault = (problem: string, hint: string) => InvalidInput

const tokenLength = 32
const newToken = `Make one with: node -p "crypto.randomBytes(32).toString('hex')"`

const refuseRepeats = (values: ReadonlyArray<string>, problem: (at: number, first: number) => InvalidInput) => {
  const at = values.findIndex((value, at) => values.indexOf(value) !== at)
  return at === -1 ? Effect.void : problem(at, values.indexOf(values[at] ?? ""))
}

const clientsOf = Effect.fnUntraced(function* ({ clients, projects }: RegistryFile, env: Launch["env"], fault: Fault) {
  for (const [at, client] of clients.entries()) {
    for (const grant of ["read", "write"] as const) {
      const stray = client[grant].find((key) => !projects.some((project) => project.key === key))
      if (stray)
        return yield* fault(
          `clients.${at}.${grant} names "${stray}", which is no project's key.`,
          "Correct it, or add that project."
        )
    }
    const token = env[client.token_env] ?? ""
    // What stands there may be the token itself, pasted by mistake.
    const variable = /^[A-Z\d]+(_[A-Z\d]+)+$|^\w{1,16}$/.test(client.token_env) ? client.token_env : "a variable"
    const names = `clients.${at}.token_env names ${variable}`
    if (token === "")
      return yield* fault(`${names}, which is not set.`, `Export ${client.id}'s token in that variable. ${newToken}`)
    if (token.length < tokenLength)
      return yield* fault(`${names}, whose token has under ${tokenLength} characters.`, newToken)
    if (/[^!-~]/.test(token))
      return yield* fault(
        `${names}, whose token holds a space, a line break or a non-ASCII character.`,
        "Remove it: no HTTP header can carry such a token."
      )
  }
  const tokens = clients.map(({ token_env }) => env[token_env] ?? "")
  yield* refuseRepeats(tokens, (at, first) =>
    fault(`clients.${at}.token_env gives the same token as clients.${first}.`, newToken)
  )
  return clients.map(({ id, read, write }, at): Client => ({
    id,
    tokenDigest: digestOf(tokens[at] ?? ""),
    grants: new Map([...read.map((key) => [key, "read"] as const), ...write.map((key) => [key, "write"] as const)])
  }))
})

/** Every fault names the file and the key, and none shows a token. */
export const loadRegistry = Effect.fnUntraced(function* (file: string, launch: Launch, servicesFor: ServicesFor) {
  const fault: Fault = (problem, hint) => new InvalidInput({ message: `${file}: ${problem}`, hint })
  const path = resolve(launch.cwd, file)
  const text = yield* Effect.provide(
    Effect.flatMap(Files, (files) => files.readText(path, limits.inputBytes)),
    servicesFor(launch)
  )
  const toml = yield* Effect.try({
    try: () => parse(text),
    // The rest of the parser's message quotes the file.
    catch: (cause) =>
      fault(
        cause instanceof TomlError ? `line ${cause.line}: ${cause.message.split("\n")[0]}.` : "This is not TOML.",
        'Correct the TOML. Text goes in straight double quotes, with forward slashes: root = "/srv/orchard"'
      )
  })
  const registry = yield* Effect.mapError(decodeInput(RegistryFile, toml), (mismatch) =>
    fault(`${describeMismatch(mismatch)}.`, "Correct that entry of the registry. Entries are counted from 0.")
  )
  for (const [table, key, names] of [
    ["projects", "key", registry.projects.map(({ key }) => key)],
    ["clients", "id", registry.clients.map(({ id }) => id)]
  ] as const) {
    if (names.length === 0) return yield* fault(`${table} is empty.`, `Add a [[${table}]] table.`)
    yield* refuseRepeats(names, (at, first) =>
      fault(`${table}.${at}.${key} repeats that of ${table}.${first}.`, "Give each its own.")
    )
  }

  const projects = yield* Effect.forEach(
    registry.projects,
    Effect.fnUntraced(function* ({ key, root: given, project_id }, at) {
      const root = resolve(dirname(path), given)
      const { id, name } = yield* Effect.flatMap(SourceIndex, (index) => index.project).pipe(
        Effect.provide(servicesFor({ ...launch, project: root })),
        Effect.mapError(({ message }) =>
          fault(
            `projects.${at}.root: ${message}`,
            `It must be a folder where awr status works. Relative paths start at ${dirname(path)}.`
          )
        )
      )
      if (project_id === id) return { key, root, id, name } satisfies ServedProject
      const problem = project_id === undefined ? "is missing" : `does not match the manifest in ${root}`
      return yield* fault(
        `projects.${at}.project_id ${problem}.`,
        `If ${name} is the project that you mean, write: project_id = "${id}"`
      )
    })
  )
  if (isAbsolute(launch.env["AWR_JOURNAL"] ?? "") && new Set(projects.map(({ id }) => id)).size > 1) {
    return yield* fault(
      "projects would all share the one file that AWR_JOURNAL names.",
      "Unset it, and each keeps its own journal."
    )
  }

  const clients = yield* clientsOf(registry, launch.env, fault)
  const tokens = registry.clients.map(({ token_env }) => launch.env[token_env] ?? "")
  return {
    projects,
    clients,
    hosts: registry.allowed_hosts.map((host) => host.toLowerCase()),
    origins: registry.allowed_origins.map((origin) => origin.toLowerCase()),
    requestsPerMinute: registry.requests_per_minute,
    /** The variables that hold a token, under whatever name. */
    secretVariables: Object.keys(launch.env).filter((name) => tokens.some((token) => launch.env[name]?.includes(token)))
  }
})
