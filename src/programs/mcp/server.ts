// The MCP server, on no particular transport.
import { Server } from "@modelcontextprotocol/sdk/server/index.js"
import {
  CallToolRequestSchema,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
  type CallToolRequest,
  type CallToolResult,
  type RequestId
} from "@modelcontextprotocol/sdk/types.js"
import * as Effect from "effect/Effect"
import * as Struct from "effect/Struct"
import { identityIn, type Identity } from "../../services/Call.ts"
import type { ServicesFor } from "../../services/Services.ts"
import type { Launch } from "../../services/Workspace.ts"
import { conversationArgument, Host } from "../../services/domain/hosts/known.ts"
import { keepingLayers } from "../runtime/invoke.ts"
import { version } from "../version.ts"
import { callTool, type ToolCall } from "./call.ts"
import { cancelledResult } from "./results.ts"
import { loadTools, type Tool, type ToolSet } from "./tools.ts"

export interface ServerOptions extends Pick<Launch, "project" | "cwd" | "env" | "program"> {
  readonly tools: ToolSet
  /** Lets reads bring the index up to date, where they would otherwise refuse an edited source. */
  readonly refresh: boolean
  /** The scope of request IDs. By default, the name that the client gives in its handshake. */
  readonly client?: string
}

const loop = `AWR keeps this project's work, rules and your progress across compactions and conversations.
1. awr_start takes work, or returns you to yours, with its goal, rules, criteria and next action. Call it again whenever you lose your place.
2. awr_save after each step: what you did, and what is next.
3. Run the checks in the shell: awr verify, or awr verify -- COMMAND
4. awr_done with one check per criterion, or awr_stop to put the work down.
Where a result suggests "awr save --next X", the tool of that name does the same.`
const inWorktree = "In a linked Git worktree, pass cwd."

const revisions = "A write that takes expected_revision wants the project_revision of your latest result."
const staleness = {
  core: "After an edit to a source, reads answer SourceStale until you run: awr source reindex",
  all: "After an edit to a source, reads answer SourceStale until you call awr_source_reindex."
}

export const instructionsFor = ({ tools, refresh }: Pick<ServerOptions, "tools" | "refresh">, addressing: string) =>
  [`${loop} ${addressing}`, ...(tools === "all" ? [revisions] : []), ...(refresh ? [] : [staleness[tools]])].join("\n")

export type CallParams = CallToolRequest["params"]

export const toolNamed = (tools: ReadonlyArray<Tool>, name: string) => {
  const tool = tools.find(({ listing }) => listing.name === name)
  if (!tool) throw new McpError(ErrorCode.InvalidParams, `There is no tool ${name}. See tools/list.`)
  return tool
}

/** A host that names no conversation to its servers still gives its own name in the handshake. */
const servedIdentity = (env: Launch["env"], { _meta, arguments: args }: CallParams, client: string): Identity => {
  // Codex and OpenCode name the conversation on each call; their shells get the same ID in these variables.
  const [thread, session] = [_meta?.["threadId"], args?.[conversationArgument]]
  const [host, named] =
    typeof thread === "string"
      ? (["codex", { CODEX_THREAD_ID: thread }] as const)
      : typeof session === "string"
        ? (["opencode", { OPENCODE_SESSION_ID: session }] as const)
        : [Host.literals.find((name) => client.toLowerCase().includes(name)), {}]
  const identity = identityIn({ ...env, ...named })
  const hosts = host ? [identity.hosts?.find((it) => it.host === host) ?? { host, id: undefined }] : identity.hosts
  return { ...identity, hosts, isServed: true }
}

export const callOf = (tool: Tool, params: CallParams, options: ServerOptions, client: string): ToolCall => {
  const { project, cwd, env, program } = options
  const brief = options.tools === "core"
  return {
    tool,
    args: Struct.omit(params.arguments ?? {}, conversationArgument),
    client,
    brief,
    launch: { project, cwd, program, env },
    identity: servedIdentity(env, params, client),
    freshness: tool.write || options.refresh ? "source_refresh" : "source_verified_readonly",
    countsTokens: !brief
  }
}

export const serverOf = (
  instructions: string,
  tools: ReadonlyArray<Tool["listing"]>,
  answer: (
    params: CallParams,
    request: { readonly requestId: RequestId; readonly signal: AbortSignal }
  ) => Effect.Effect<CallToolResult>
) => {
  const server = new Server({ name: "awr", version }, { capabilities: { tools: {} }, instructions })
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }))
  server.setRequestHandler(CallToolRequestSchema, ({ params }, request) =>
    Effect.runPromise(Effect.withTracerEnabled(answer(params, request), false))
  )
  return server
}

/**
 * An earlier call may have blocked the thread, and a cancellation may lie unread meanwhile. Node reads its input
 * between two rounds of immediates.
 */
const pendingInput = Effect.async<undefined>((resume) => {
  setImmediate(() => setImmediate(resume, Effect.succeed(undefined)))
})

export const makeServer = Effect.fnUntraced(function* (options: ServerOptions, servicesFor: ServicesFor) {
  const tools = yield* loadTools(options.tools)
  const services = yield* keepingLayers(servicesFor)
  // SQLite waits for a lock by blocking the thread, so two calls in one process would wait for each other.
  const oneAtATime = (yield* Effect.makeSemaphore(1)).withPermits(1)
  const listings = tools.map(({ listing }) => listing)
  const server: Server = serverOf(instructionsFor(options, inWorktree), listings, (params, { signal }) => {
    const client = options.client ?? server.getClientVersion()?.name ?? ""
    const call = callOf(toolNamed(tools, params.name), params, options, client)
    return oneAtATime(
      Effect.flatMap(pendingInput, () => (signal.aborted ? Effect.sync(cancelledResult) : callTool(call, services)))
    )
  })
  return server
})
