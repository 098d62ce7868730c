// The command line of awr-mcp.
import * as Either from "effect/Either"
import { parseArgs } from "node:util"
import { InvalidInput } from "../../services/domain/errors.ts"

export const usage = `Usage: awr-mcp [--project DIR] [--refresh] [--tools core|all]

Serves AWR's tools over MCP on standard input and output.

  --project DIR     The project's folder (default: the nearest one at or above this folder)
  --refresh         Let reads reindex an edited source, instead of answering SourceStale
  --tools core|all  Only the everyday tools, with short results, or every tool (all)
  --version         Show the version
  --help            Show help`

const flags = {
  project: { type: "string" },
  refresh: { type: "boolean", default: false },
  tools: { type: "string", default: "all" },
  version: { type: "boolean" },
  help: { type: "boolean" }
} as const

const mistake = (message: string) => new InvalidInput({ message, hint: "See: awr-mcp --help" })

export const readOptions = (args: ReadonlyArray<string>) =>
  Either.gen(function* () {
    const { tools, ...rest } = yield* Either.try({
      try: () => parseArgs({ args: [...args], options: flags }).values,
      catch: (cause) => mistake(cause instanceof Error ? cause.message : String(cause))
    })
    if (tools === "core" || tools === "all") return { ...rest, tools } as const
    return yield* Either.left(mistake(`--tools takes core or all, not "${tools}".`))
  })
