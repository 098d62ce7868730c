// Reading, building and judging the text of a packet.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { resolve } from "node:path"
import { Files } from "../../../services/Files.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { RuleViolation } from "../../../services/domain/errors.ts"
import { callerFields, optional, required, text, texts, Words } from "../../../services/domain/fields.ts"
import { composePacket, gateLines } from "../../../services/domain/handoff/compose.ts"
import { inline } from "../../../services/domain/handoff/markdown.ts"
import { renderPacket } from "../../../services/domain/handoff/merge.ts"
import {
  asField,
  fieldIn,
  languageOf,
  plannedActionIn,
  plannedLabel,
  readSections,
  sectionNamed
} from "../../../services/domain/handoff/packet.ts"
import { PacketProblem, validatePacket } from "../../../services/domain/handoff/validate.ts"
import { limits } from "../../../services/domain/limits.ts"
import { plural } from "../../../services/domain/text/wording.ts"
import { takeSnapshot } from "../../core/project/snapshot.ts"
import { gatherHandoff } from "./facts.ts"

export const packetFile = required(Words, "The packet's path")

export const locate = (path: string) => Effect.map(Workspace, ({ cwd }) => resolve(cwd, path))

export const readPacket = (path: string) =>
  Effect.flatMap(Files, (files) => Effect.flatMap(locate(path), (place) => files.readText(place, limits.inputBytes)))

export const Additions = Schema.Struct({
  language: optional(Schema.Literal("en", "zh"), "The packet's language (default: that of the project's titles)"),
  title: text("The exact title of this conversation, if you know it"),
  notes: texts("A fact that only you know; it goes in as REPORTED"),
  decisions: texts("A decision taken in this conversation"),
  constraints: texts("A constraint that the user stated"),
  risks: texts("A risk, or a failed approach that must not be repeated"),
  planned_action: text("A planned action that needs the user's confirmation"),
  ...callerFields
})
export const additionFlags = { notes: "note", decisions: "decision", constraints: "constraint", risks: "risk" }

interface Occasion {
  readonly file: string | undefined
  /** The packet's last version. */
  readonly previous?: string
  /** The user has just consented to a fresh task. */
  readonly newTask?: boolean
}

/** A title belongs to one conversation, so that of another is not carried into this one's packet. */
const withoutOtherTitle = (previous: string, conversation: string | undefined) => {
  const task = fieldIn(sectionNamed(readSections(previous), ""), "Previous task")?.value
  if (conversation === undefined || task === "unknown" || task === conversation) return previous
  return previous.replace(/^.*\n/gm, (line) => (asField(line.trimEnd())?.label.startsWith("previous task") ? "" : line))
}

/** A further action joins those that are planned, and whatever is planned is pending, whatever the packet said. */
const approvalLines = (planned: string | undefined, further: string | undefined) => {
  const joined = further && !planned?.includes(inline(further)) && [planned ?? [], inline(further)].flat().join("; ")
  return [...(joined ? [`- ${plannedLabel}: ${joined}`] : []), ...(planned || further ? ["- Status: PENDING"] : [])]
}

export const buildPacket = Effect.fnUntraced(function* (
  input: typeof Additions.Type & { readonly focus?: string },
  { file, previous, newTask = false }: Occasion
) {
  yield* takeSnapshot()
  const { facts, language } = yield* gatherHandoff({
    ...input,
    file,
    language: input.language ?? (previous ? languageOf(previous) : undefined)
  })
  const lines = (prefix: string, texts: ReadonlyArray<string> = []) => texts.map((text) => `${prefix} ${inline(text)}`)
  const additions = {
    "": lines("Previous task title:", input.title ? [input.title] : []),
    Constraints: lines("- [REPORTED]", input.constraints),
    "Current state": lines("- [REPORTED]", input.notes),
    Decisions: lines("- [REPORTED]", input.decisions),
    "Risks and open questions": lines("1. **NON-BLOCKING:**", input.risks)
  }
  const draft = { ...composePacket(facts, language), "Migration gate": gateLines(newTask, facts.now) }
  const render = (approval: ReadonlyArray<string>) =>
    renderPacket(
      draft,
      { ...additions, "Approval boundaries": approval },
      previous && withoutOtherTitle(previous, facts.conversation),
      newTask || facts.focused ? ["Focus confirmation"] : []
    )
  return render(approvalLines(plannedActionIn(readSections(render([]))), input.planned_action))
})

export const verdictFields = {
  ok: Schema.Boolean,
  errors: Schema.Array(PacketProblem),
  warnings: Schema.Array(PacketProblem)
}
type Verdict = Pick<Schema.Struct.Type<typeof verdictFields>, "errors" | "warnings">

export const verdictOn = (packet: string) => {
  const verdict = validatePacket(packet)
  return { ok: verdict.errors.length === 0, ...verdict }
}

export const verdictLines = (path: string, { errors, warnings }: Verdict) => [
  ...errors.map(({ line, message }) => `${path}:${line}: error: ${message}`),
  ...warnings.map(({ line, message }) => `${path}:${line}: warning: ${message}`),
  `${errors.length === 0 ? "PASS" : "FAIL"}: ${errors.length} errors, ${warnings.length} warning(s)`
]

export const invalidPacket = ({ errors }: Verdict) =>
  errors[0] &&
  new RuleViolation({
    message: `The packet has ${plural(errors.length, "error")}. Line ${errors[0].line}: ${errors[0].message}`,
    hint: "Correct it, then: awr handoff validate FILE",
    details: { errors }
  })
