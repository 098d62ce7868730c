// Joins the table to the catalog.
import type { Tool as Listing } from "@modelcontextprotocol/sdk/types.js"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { required, text, Words } from "../../services/domain/fields.ts"
import { findOperation } from "../runtime/catalog.ts"
import type { Operation } from "../runtime/operation.ts"
import type { Arguments } from "./adapters.ts"
import { argumentsOf, jsonSchemaOf } from "./arguments.ts"
import { mandatoryRequestId, requestId } from "./requests.ts"
import { type ToolEntry, toolTable } from "./table.ts"

export type ToolSet = "core" | "all"

export interface Tool extends Pick<ToolEntry, "write" | "adapter"> {
  readonly listing: Listing
  readonly arguments: Schema.Schema<Arguments>
  readonly operationFor: (action: unknown) => Operation | undefined
}

/** Claude Code moves a longer result to a file unless the tool raises its limit. */
const longResult = { "anthropic/maxResultSizeChars": 500_000 }

/** Codex runs a write unattended only if it is neither. */
const contained = { destructiveHint: false, openWorldHint: false }
export const readOnlyHints = { readOnlyHint: true, idempotentHint: true, openWorldHint: false }

const toSummary = 'Pass response_view "summary" for a result under 2,000 tokens'

const operationNamed = (name: string) =>
  Effect.flatMap(findOperation(name.split(" ")), (operation) =>
    operation?.name === name ? Effect.succeed(operation) : Effect.dieMessage(`There is no operation "${name}"`)
  )

/** What every tool takes beside its own arguments. A remote caller has no folder here, and may lose any answer. */
const commonFields = {
  stdio: ({ write }: ToolEntry) => ({
    ...(write === "keyed" && { request_id: requestId }),
    cwd: text("Your folder, if in a linked Git worktree")
  }),
  http: ({ write }: ToolEntry) => ({
    ...((write === "keyed" || write === "everyday") && { request_id: mandatoryRequestId }),
    project: required(Words, "A key from awr_projects_list")
  })
}
type Transport = keyof typeof commonFields

/** The server's own AWR_AGENT says nothing about a remote caller. */
const remoteAgent = (field: { readonly description?: string }) => ({
  ...field,
  description: field.description?.replace("AWR_AGENT", "your client")
})

const toolOf = Effect.fnUntraced(function* (name: string, entry: ToolEntry, fields: string, transport: Transport) {
  const { operation = {}, write, adapter } = entry
  const actions = typeof operation === "string" ? [] : Object.keys(operation)
  const names = typeof operation === "string" ? [operation] : Object.values(operation)
  const operations = yield* Effect.forEach(names, operationNamed)
  const schema = argumentsOf(fields, operations, {
    ...(actions.length > 0 && { action: required(Schema.Literal(...actions), "What to do") }),
    ...adapter?.own,
    ...commonFields[transport](entry)
  })
  const inputSchema = jsonSchemaOf(schema)
  const { agent } = inputSchema.properties
  if (transport === "http" && agent) inputSchema.properties["agent"] = remoteAgent(agent)
  const description = entry.description ?? operations[0]?.description
  const hasSummary = operations[0]?.summary !== undefined && fields.includes("response_view")
  const tool: Tool = {
    write,
    adapter,
    arguments: schema,
    operationFor: (action) => operations[actions.length > 0 ? actions.indexOf(String(action)) : 0],
    listing: {
      name: `awr_${name}`,
      description: hasSummary ? `${description}. ${toSummary}` : description,
      inputSchema,
      annotations: write ? { readOnlyHint: false, ...contained } : readOnlyHints,
      ...(entry.long && { _meta: longResult })
    }
  }
  return tool
})

export const loadTools = (set: ToolSet, transport: Transport = "stdio") =>
  Effect.all(
    Object.entries(toolTable).flatMap(([name, entry]) => {
      const fields = set === "all" || (transport === "http" && entry.remoteCore) ? (entry.fields ?? "") : entry.core
      return fields === undefined ? [] : [toolOf(name, entry, fields, transport)]
    })
  )
