import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { readdirSync } from "node:fs"
import { describe, expect, it } from "vitest"
import { loadPatcher } from "../src/layers/formats/adapters.ts"
import { capabilitiesOf } from "../src/programs/commands/capabilities/table.ts"
import { loadCatalog } from "../src/programs/runtime/catalog.ts"
import { folderWith } from "./support/project.ts"

const availableIn = (catalog) => capabilitiesOf(catalog).flatMap(({ id, available }) => (available ? [id] : []))
const command = (name, fields = {}) => ({ name, input: Schema.Struct(fields), cli: {} })

describe("capabilities", () => {
  it("answers outside a project and leaves nothing behind", async () => {
    const folder = folderWith()
    const out = await folder.json("capabilities", "--protocol-version", "1", "--require", "work.management")
    expect(out).toMatchObject({
      protocol: { name: "awr.host", version: 1 },
      program: { name: "awr", os: process.platform, arch: process.arch },
      source_write_performed: false,
      runtime_write_performed: false
    })
    expect(out.capabilities).toHaveLength(52)
    expect(out.capabilities).toContainEqual({
      id: "workflow.action_guidance",
      available: true,
      commands: ["work prepare --response-view action"],
      limitations: []
    })
    const adapters = (chosen) => out.source_adapters.filter(chosen).map(({ id }) => id)
    expect(adapters((it) => it.write_mode !== "read_only").sort()).toEqual(Object.keys(loadPatcher).sort())
    expect(adapters((it) => it.lossless_field_write && !it.write_needs_consent)).toEqual(["yaml-ledger-v1"])
    expect(adapters((it) => it.write_mode === "own_tool")).toEqual(["beads-jsonl-v1"])
    expect(await folder.text("capabilities")).toMatch(/Not available: .*mutation\.multi_file/)
    expect(readdirSync(folder.root)).toEqual([])
  })

  it("does not read a broken project", async () => {
    expect((await folderWith({ ".awr/project.toml": "[[" }).json("capabilities")).ok).toBe(true)
  })

  it("names only commands and flags that the help knows", async () => {
    const folder = folderWith()
    for (const line of (await folder.json("capabilities")).capabilities.flatMap(({ commands }) => commands)) {
      const [name, ...flags] = line.split(" --")
      const help = await folder.text(...name.split(" "), "--help")
      for (const flag of flags) expect(help).toContain(`--${flag.split(" ")[0]}`)
    }
  })

  it("needs every command, flag and choice of a capability", async () => {
    expect(availableIn([])).toEqual([])
    expect(availableIn([command("evidence add")])).toEqual([])
    expect(availableIn([command("evidence add"), command("evidence show")])).toEqual(["evidence.read_write"])
    expect(availableIn([command("done")])).toEqual([])
    expect(availableIn([command("done", { confirm: Schema.String })])).toEqual(["completion.user_confirmation"])
    expect(availableIn([command("status", { view: Schema.Literal("full") })])).toEqual([])
    expect(availableIn([command("status", { view: Schema.Literal("full", "summary") })])).toEqual(["query.summary"])

    const catalog = await Effect.runPromise(loadCatalog)
    const without = availableIn(catalog.filter(({ name }) => name !== "work graph"))
    expect(availableIn(catalog).filter((id) => !without.includes(id))).toEqual(["work.graph"])
  })

  it("tells unknown IDs from unsupported ones", async () => {
    const wanted = ["work.read", "constructor", "mutation.multi_file"].flatMap((id) => ["--require", id])
    expect(await folderWith().refusal("capabilities", ...wanted)).toMatchObject({
      code: "CapabilityUnavailable",
      details: { unknown: ["constructor"], unsupported: ["mutation.multi_file"] }
    })
  })

  it("refuses another protocol version", async () => {
    expect(await folderWith().refusal("capabilities", "--protocol-version", "2")).toMatchObject({
      code: "ProtocolUnsupported",
      details: { requested: 2, supported: [1] }
    })
  })
})
