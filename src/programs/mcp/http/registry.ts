// The registry, checked against the projects and the environment: which projects are served, and to whom.
import * as Effect from "effect/Effect"
import { createHash, timingSafeEqual } from "node:crypto"
import { dirname, isAbsolute, resolve } from "node:path"
import { Files } from "../../../services/Files.ts"
import type { ServicesFor } from "../../../services/Services.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import type { Launch } from "../../../services/Workspace.ts"
import { InvalidInput } from "../../../services/domain/errors.ts"
import { limits } from "../../../services/domain/limits.ts"
import { parseRegistry, refuseRepeats, type RegistryFault, type RegistryFile } from "./registry-file.ts"

export interface ServedProject {
  readonly key: string
  readonly root: string
  readonly id: string
  readonly name: string
}

export interface RegisteredClient {
  readonly id: string
  readonly tokenDigest: Buffer
  readonly grants: ReadonlyMap<string, "read" | "write">
}

export type Registry = Effect.Effect.Success<ReturnType<typeof loadRegistry>>

const tokenLength = 32
const newToken = `Make one with: node -p "crypto.randomBytes(32).toString('hex')"`

const clientsOf = Effect.fnUntraced(function* (
  { clients, projects }: RegistryFile,
  env: Launch["env"],
  fault: RegistryFault
) {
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
  return clients.map(({ id, read, write }, at): RegisteredClient => ({
    id,
    tokenDigest: digestOf(tokens[at] ?? ""),
    grants: new Map([...read.map((key) => [key, "read"] as const), ...write.map((key) => [key, "write"] as const)])
  }))
})

/** Every fault names the file and the key, and none shows a token. */
export const loadRegistry = Effect.fnUntraced(function* (file: string, launch: Launch, servicesFor: ServicesFor) {
  const fault: RegistryFault = (problem, hint) => new InvalidInput({ message: `${file}: ${problem}`, hint })
  const path = resolve(launch.cwd, file)
  const text = yield* Effect.provide(
    Effect.flatMap(Files, (files) => files.readText(path, limits.inputBytes)),
    servicesFor(launch)
  )
  const registry = yield* parseRegistry(text, fault)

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

/** Digests are of one length, so comparing them tells nothing of a token's. */
export const digestOf = (token: string) => createHash("sha256").update(token).digest()

/** Compares with every client's token, so that the time taken does not depend on which one matches. */
export const bearerOf = <RegisteredClient extends { readonly tokenDigest: Buffer }>(
  clients: ReadonlyArray<RegisteredClient>,
  authorization = ""
) => {
  const presented = digestOf(/^Bearer +(\S+)$/i.exec(authorization)?.[1] ?? "")
  return clients.filter(({ tokenDigest }) => timingSafeEqual(tokenDigest, presented)).at(0)
}
