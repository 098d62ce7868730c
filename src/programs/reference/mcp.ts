import * as Effect from "effect/Effect"
import { projectsList } from "../mcp/http/grants.ts"
import { usage } from "../mcp/options.ts"
import { toolTable } from "../mcp/table.ts"
import { loadTools, type Tool } from "../mcp/tools.ts"
import { anchorLink, code, grid, page, prose } from "./markdown.ts"

interface Property {
  readonly type?: string
  readonly description?: string
  readonly enum?: ReadonlyArray<unknown>
  readonly items?: Property
  readonly anyOf?: ReadonlyArray<Property>
  readonly properties?: object
}

const typeOf = ({ type = "any", enum: choices, items, anyOf, properties }: Property): string => {
  if (choices) return choices.map((choice) => code(String(choice))).join(", ")
  if (anyOf) return anyOf.map(typeOf).join(" or ")
  if (items) return `list of ${typeOf(items)}`
  return properties && Object.keys(properties).length > 0 ? code(`{${Object.keys(properties).join(", ")}}`) : type
}

const propertiesOf = (tool?: Tool): Readonly<Record<string, Property>> => tool?.listing.inputSchema.properties ?? {}

const commandsOf = ({ listing }: Tool) => {
  const { operation = {} } = toolTable[listing.name.replace("awr_", "")] ?? {}
  const names = typeof operation === "string" ? [operation] : Object.values(operation)
  return names.map((name) => `[${code(name)}](cli.md#awr-${name.replaceAll(" ", "-")})`).join(", ")
}

const entry = (tool: Tool, inCore: Tool | undefined) => [
  `## ${tool.listing.name}`,
  prose(tool.listing.description ?? "").replace(/\.?$/, "."),
  ...grid(
    ["Argument", "Type", "Meaning"],
    Object.entries(propertiesOf(tool))
      .filter(([name]) => name !== "cwd")
      .map(([name, property]) => [
        `${code(name)}${tool.listing.inputSchema.required?.includes(name) ? ", required" : ""}`,
        typeOf(property),
        prose(property.description ?? "")
      ])
  ),
  ...(inCore ? [`In the core set it takes ${Object.keys(propertiesOf(inCore)).map(code).join(", ")}.`] : [])
]

export const mcpPage = Effect.gen(function* () {
  const all = yield* loadTools("all")
  const core = new Map((yield* loadTools("core")).map((tool) => [tool.listing.name, tool]))
  return page(
    "MCP reference",
    "[The MCP server](mcp-server.md) explains results, callers and retries, and the [error reference](errors.md) the codes.",
    `\`\`\`\n${usage}\n\`\`\``,
    "Every tool also takes `cwd`, the caller's folder if that is a linked Git worktree. [Over HTTP](mcp-server.md#over-http) it " +
      `takes \`project\` instead, a key from ${code(projectsList.name)}, and a write needs a \`request_id\`.`,
    grid(
      ["Tool", "Command", "Writes", "Core set"],
      all.map((tool) => [
        anchorLink(tool.listing.name),
        commandsOf(tool),
        tool.write ? "yes" : "",
        core.has(tool.listing.name) ? "yes" : ""
      ])
    ),
    all.flatMap((tool) => entry(tool, core.get(tool.listing.name))),
    `## ${projectsList.name}`,
    `Only over HTTP. ${projectsList.description}.`
  )
})
