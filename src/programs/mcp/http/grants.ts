// The tools as one client sees them, and the check of each call against that client's grants.
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js"
import * as Effect from "effect/Effect"
import { type AwrError, explain, InvalidInput, NotFound, RuleViolation } from "../../../services/domain/errors.ts"
import { resultOf } from "../results.ts"
import { type CallParams, toolNamed } from "../server.ts"
import { readOnlyHints, type Tool } from "../tools.ts"
import type { RemoteCall } from "./project.ts"
import type { RegisteredClient, ServedProject } from "./registry.ts"

export interface Route extends ServedProject {
  readonly run: (call: RemoteCall, cancellation: AbortSignal) => Effect.Effect<CallToolResult>
}

export const projectsList: Tool["listing"] = {
  name: "awr_projects_list",
  description: "List the projects that you may use, with the key that every other tool takes",
  inputSchema: { type: "object", properties: {}, additionalProperties: false },
  annotations: readOnlyHints
}

const hint = `See yours: ${projectsList.name}`
const refuse = (error: AwrError) => Effect.succeed(resultOf({}, explain(error)))

export const listingsFor = ({ grants }: RegisteredClient, tools: ReadonlyArray<Tool>) => {
  const writes = [...grants.values()].includes("write")
  return [projectsList, ...tools.filter(({ write }) => writes || !write).map(({ listing }) => listing)]
}

export const dispatch = (
  client: RegisteredClient,
  tools: ReadonlyArray<Tool>,
  routes: ReadonlyArray<Route>,
  params: CallParams,
  cancellation: AbortSignal
) => {
  const granted = routes.filter(({ key }) => client.grants.has(key))
  const args = params.arguments ?? {}
  if (params.name === projectsList.name) {
    if (Object.keys(args).length > 0)
      return refuse(new InvalidInput({ message: `${params.name} takes no arguments.`, hint: "Leave them out." }))
    const projects = granted.map(({ key, id, name }) => ({ key, project_id: id, name, access: client.grants.get(key) }))
    return Effect.succeed(resultOf({ ok: true, client: client.id, projects }))
  }

  const tool = toolNamed(tools, params.name)
  if (typeof args["project"] !== "string")
    return refuse(new InvalidInput({ message: "project must be a project's key.", hint }))
  const route = granted.find(({ key }) => key === args["project"])
  // The same words whether or not such a project is served.
  if (!route) return refuse(new NotFound({ message: "You have no project with that key.", hint }))
  if (!tool.write || client.grants.get(route.key) === "write")
    return route.run({ client: client.id, params }, cancellation)
  return refuse(
    new RuleViolation({
      message: `${client.id} may only read ${route.key}. Nothing was done.`,
      hint: "Ask the server's operator for a write grant.",
      details: { rule: "read_only_grant" }
    })
  )
}
