// The command line of awr-mcp.
import * as Either from "effect/Either"
import { parseArgs } from "node:util"
import { messageOf } from "../../services/domain/causes.ts"
import { InvalidInput } from "../../services/domain/errors.ts"

export const usage = `Usage: awr-mcp [--project DIR] [--refresh] [--tools core|all]
       awr-mcp --registry FILE --listen HOST:PORT [--refresh] [--tools core|all]

Serves AWR's tools over MCP: on standard input and output, or over HTTP at /mcp.

  --project DIR     The project's folder (default: the nearest one at or above this folder)
  --registry FILE   The projects to serve over HTTP, and the clients that may use them
  --listen ADDRESS  HOST:PORT, such as 127.0.0.1:8750. Port 0 takes a free one
  --refresh         Let reads reindex an edited source, instead of answering SourceStale
  --tools core|all  Only the everyday tools, with short results, or every tool (all)
  --version         Show the version
  --help            Show help`

const flags = {
  project: { type: "string" },
  registry: { type: "string" },
  listen: { type: "string" },
  refresh: { type: "boolean", default: false },
  tools: { type: "string", default: "all" },
  version: { type: "boolean" },
  help: { type: "boolean" }
} as const

const mistake = (message: string) => new InvalidInput({ message, hint: "See: awr-mcp --help" })

const httpOf = ({ registry, listen, project }: Partial<Record<"registry" | "listen" | "project", string>>) => {
  if (registry === undefined && listen === undefined) return Either.right(undefined)
  if (!registry || !listen) return Either.left(mistake("--registry FILE and --listen HOST:PORT go together."))
  if (project !== undefined) return Either.left(mistake("The registry names the projects, so leave out --project."))
  const [, host, port] = /^(\[[\da-f:.]+\]|[\w.-]+):(\d{1,5})$/i.exec(listen) ?? []
  return host && Number(port) <= 65_535
    ? Either.right({ registry, host, port: Number(port) })
    : Either.left(mistake(`--listen takes HOST:PORT, such as 127.0.0.1:8750, not "${listen}".`))
}

/** The first argument that turns the program into the process of one project of an HTTP server. It is not for people. */
export const projectWord = "__project"

export const readOptions = (args: ReadonlyArray<string>) =>
  Either.gen(function* () {
    const { tools, ...rest } = yield* Either.try({
      try: () => parseArgs({ args: [...args], options: flags }).values,
      catch: (cause) => mistake(messageOf(cause))
    })
    if (tools === "core" || tools === "all") return { ...rest, tools, http: yield* httpOf(rest) } as const
    return yield* Either.left(mistake(`--tools takes core or all, not "${tools}".`))
  })
