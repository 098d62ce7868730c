import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Files } from "../../../services/Files.ts"
import { text } from "../../../services/domain/fields.ts"
import { validatePacket } from "../../../services/domain/handoff/validate.ts"
import { fingerprint } from "../../../services/domain/hash.ts"
import { limits } from "../../../services/domain/limits.ts"
import { withholdCredentials } from "../../../services/domain/secrets/screen.ts"
import { Text } from "../../../services/domain/sources/facts.ts"
import { lines, next } from "../../../services/domain/text/layout.ts"
import { shellWord } from "../../../services/domain/text/wording.ts"
import { defineOperation } from "../../runtime/operation.ts"
import {
  additionFlags,
  Additions,
  buildPacket,
  invalidPacket,
  locate,
  packetFile,
  readPacket,
  verdictFields,
  verdictLines,
  verdictOn
} from "./packets.ts"

const Exported = Schema.Struct({ ...verdictFields, path: Text, packet: Schema.String })

const exported = (packet: string, path: string | null) => ({
  ...verdictOn(packet),
  path,
  packet: withholdCredentials(packet)
})

const render = ({ path, packet, ...verdict }: typeof Exported.Type) =>
  path === null
    ? packet
    : lines(
        `Wrote ${path}`,
        verdictLines(path, verdict),
        next(`add what only you know, then awr handoff validate ${shellWord(path)}`)
      )

export const handoffExport = defineOperation({
  name: "handoff export",
  description: "Build a packet from which a fresh conversation can take the project up",
  cli: { flags: additionFlags, example: 'awr handoff export --out HANDOFF.md --note "The staging key was rotated"' },
  input: Schema.Struct({ out: text("Write it to this new file instead of printing it"), ...Additions.fields }),
  output: Exported,
  handler: Effect.fnUntraced(function* ({ out, ...input }) {
    const packet = yield* buildPacket(input, { file: out })
    if (out) yield* (yield* Files).create(yield* locate(out), packet)
    return exported(packet, out ?? null)
  }),
  render,
  failure: invalidPacket
})

export const handoffRefresh = defineOperation({
  name: "handoff refresh",
  description: "Bring a packet's facts up to date, keeping every line that was added to it",
  cli: { positionals: ["file"], flags: additionFlags, example: "awr handoff refresh HANDOFF.md" },
  input: Schema.Struct({
    file: packetFile,
    focus: text("The work item that the user has just chosen as the focus"),
    ...Additions.fields
  }),
  output: Exported,
  handler: Effect.fnUntraced(function* ({ file, ...input }) {
    const files = yield* Files
    const path = yield* locate(file)
    const before = fingerprint(yield* files.read(path, limits.inputBytes))
    const previous = yield* readPacket(file)
    // A mistyped path must not turn some other document into a packet.
    yield* (
      invalidPacket({
        errors: validatePacket(previous).errors.filter(({ rule }) => rule === "missing_title"),
        warnings: []
      }) ?? Effect.void
    )
    const packet = yield* buildPacket(input, { file, previous })
    yield* files.replace(path, packet, before)
    return exported(packet, file)
  }),
  render,
  failure: invalidPacket
})

export const handoffValidate = defineOperation({
  name: "handoff validate",
  description: "Check a packet's form and safety gates; it needs no project",
  cli: { positionals: ["file"], example: "awr handoff validate HANDOFF.md" },
  input: Schema.Struct({ file: packetFile }),
  output: Schema.Struct(verdictFields),
  handler: ({ file }) => Effect.map(readPacket(file), verdictOn),
  render: (verdict, { file }) => lines(verdictLines(file, verdict)),
  failure: invalidPacket
})
