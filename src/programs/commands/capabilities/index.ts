import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Workspace } from "../../../services/Workspace.ts"
import { CapabilityUnavailable, ProtocolUnsupported } from "../../../services/domain/errors.ts"
import { between, optional, texts } from "../../../services/domain/fields.ts"
import { Texts } from "../../../services/domain/sources/facts.ts"
import { AdapterName, adapterTraits } from "../../../services/domain/sources/manifest.ts"
import { lines, next, section, table } from "../../../services/domain/text/layout.ts"
import { defineOperation, runningCommand } from "../../runtime/operation.ts"
import { version } from "../../version.ts"
import { capabilitiesOf } from "./table.ts"

const protocol = { name: "awr.host", version: 1 } as const

const Output = Schema.Struct({
  ok: Schema.Boolean,
  protocol: Schema.Struct({ name: Schema.Literal(protocol.name), version: Schema.Literal(protocol.version) }),
  program: Schema.Struct({ name: Schema.String, version: Schema.String, os: Schema.String, arch: Schema.String }),
  database: Schema.Struct({ engine: Schema.String, opened: Schema.Literal(false) }),
  source_adapters: Schema.Array(
    Schema.Struct({
      id: AdapterName,
      read: Schema.Boolean,
      write_mode: Schema.Literal("lossless_fields", "own_tool", "read_only"),
      lossless_field_write: Schema.Boolean,
      /** It is written only where the manifest has write = true. */
      write_needs_consent: Schema.Boolean
    })
  ),
  capabilities: Schema.Array(
    Schema.Struct({ id: Schema.String, available: Schema.Boolean, commands: Texts, limitations: Texts })
  ),
  mcp: Schema.Struct({ program: Schema.String, transports: Texts }),
  scope: Schema.Literal("program"),
  transport: Schema.Literal("argv_json"),
  source_write_performed: Schema.Literal(false),
  runtime_write_performed: Schema.Literal(false)
})
type Output = typeof Output.Type

const unmet = (wanted: ReadonlyArray<string>, known: Output["capabilities"]) => {
  const having = (available: boolean | undefined) =>
    [...new Set(wanted)].filter((name) => known.find(({ id }) => id === name)?.available === available)
  const details = { unknown: having(undefined), unsupported: having(false) }
  const causes = [
    ...details.unknown.map((id) => `${id} is no known capability`),
    ...details.unsupported.map((id) => `${id} is not provided by awr ${version}`)
  ]
  const hint = "See what is available: awr capabilities"
  return causes.length === 0
    ? Effect.void
    : new CapabilityUnavailable({ message: `${causes.join("; ")}.`, hint, details })
}

const capabilities = defineOperation({
  name: "capabilities",
  description: "Tell a host what this program can do, without opening a project",
  cli: { example: "awr capabilities --require workflow.prepare" },
  input: Schema.Struct({
    protocol_version: optional(between(0), `The host protocol that the caller speaks (${protocol.version})`),
    require: texts("Fail unless this capability is available")
  }),
  output: Output,
  handler: Effect.fnUntraced(function* ({ protocol_version: requested = protocol.version, require: wanted = [] }) {
    if (requested !== protocol.version) {
      return yield* new ProtocolUnsupported({
        message: `This program speaks version ${protocol.version} of ${protocol.name}, not ${requested}.`,
        hint: `Ask for that one: awr capabilities --protocol-version ${protocol.version}`,
        details: { requested, supported: [protocol.version] }
      })
    }
    const capabilities = capabilitiesOf(yield* (yield* runningCommand).catalog.all)
    yield* unmet(wanted, capabilities)
    const output: Output = {
      ok: true,
      protocol,
      program: { name: "awr", version, os: process.platform, arch: process.arch },
      database: { engine: (yield* Workspace).clone === null ? "sqlite" : "postgresql", opened: false },
      source_adapters: AdapterName.literals.map((id) => {
        const { domains, writable } = adapterTraits[id]
        const isLedger = domains.includes("ledger")
        const write_mode = !isLedger ? "read_only" : id === "beads-jsonl-v1" ? "own_tool" : "lossless_fields"
        return {
          id,
          read: true,
          write_mode,
          lossless_field_write: write_mode === "lossless_fields",
          write_needs_consent: isLedger && !writable
        }
      }),
      capabilities,
      mcp: { program: "awr-mcp", transports: ["stdio", "streamable_http"] },
      scope: "program",
      transport: "argv_json",
      source_write_performed: false,
      runtime_write_performed: false
    }
    return output
  }),
  render: ({ program, capabilities, mcp }, { require: wanted }) => {
    const shown = capabilities.filter(({ id }) => wanted?.includes(id) ?? true)
    const rows = shown.filter(({ available }) => available).map(({ id, commands }) => [id, commands.join(", ")])
    const missing = shown.filter(({ available }) => !available).map(({ id }) => id)
    return lines(
      `${program.name} ${program.version}, protocol ${protocol.name} ${protocol.version}`,
      `MCP: ${mcp.program}, over ${mcp.transports.join(" or ")}`,
      section("Available", table(rows)),
      missing.length > 0 && ["", `Not available: ${missing.join(", ")}`],
      next("awr status")
    )
  }
})

export const operations = [capabilities]
