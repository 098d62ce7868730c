// The registry file as it is written, and its faults of form.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { parse, TomlError } from "smol-toml"
import { decodeInput, describeMismatch, type Mismatch } from "../../../services/domain/decode.ts"
import type { InvalidInput } from "../../../services/domain/errors.ts"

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
export type RegistryFile = typeof RegistryFile.Type

const settings = {
  version: "version = 1",
  allowed_hosts: 'allowed_hosts = ["awr.example.com"]',
  allowed_origins: 'allowed_origins = ["https://app.example.com"]',
  requests_per_minute: "requests_per_minute = 600"
}
const entries = {
  key: 'key = "orchard"',
  root: 'root = "/srv/orchard"',
  id: 'id = "ci"',
  token_env: 'token_env = "CI_TOKEN"',
  read: 'read = ["orchard"]',
  write: 'write = ["orchard"]'
}

const adviceOn = ({ path }: Mismatch) => {
  const key = path.findLast((step) => typeof step === "string")
  const exampleIn = (lines: object) => Object.entries(lines).find(([name]) => name === key)?.[1]
  // In TOML, a line that is added at the end of the file belongs to the last table.
  if (exampleIn(settings)) return `It goes above the first table, as in: ${exampleIn(settings)}`
  if (key === "projects" || key === "clients") return `Begin each with this line, in double brackets: [[${key}]]`
  if (path.length > 2 && exampleIn(entries)) return `Entries are counted from 0. For example: ${exampleIn(entries)}`
  return "Correct that entry of the registry. Entries are counted from 0."
}

export type RegistryFault = (problem: string, hint: string) => InvalidInput

export const refuseRepeats = (values: ReadonlyArray<string>, problem: (at: number, first: number) => InvalidInput) => {
  const at = values.findIndex((value, at) => values.indexOf(value) !== at)
  return at === -1 ? Effect.void : problem(at, values.indexOf(values[at] ?? ""))
}

export const parseRegistry = Effect.fnUntraced(function* (text: string, fault: RegistryFault) {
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
    fault(`${describeMismatch(mismatch)}.`, adviceOn(mismatch))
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
  return registry
})
