// Building, checking, resuming and transferring a packet. Importing this loads remark.
import * as Effect from "effect/Effect"
import { resolve } from "node:path"
import { CallerIdentity } from "../../../services/Call.ts"
import { ClientHooks } from "../../../services/ClientHooks.ts"
import { Files } from "../../../services/Files.ts"
import { Git } from "../../../services/Git.ts"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { RuleViolation, RunFailed } from "../../../services/domain/errors.ts"
import { composePacket, gateLines, inline, revisionOf } from "../../../services/domain/handoff/compose.ts"
import { packetDrift, renderPacket, stampIn } from "../../../services/domain/handoff/merge.ts"
import {
  focusQuestion,
  invalidPacket,
  languageOf,
  plannedLabel,
  type SectionName
} from "../../../services/domain/handoff/packet.ts"
import {
  columnIn,
  fieldIn,
  type Packet,
  parsePacket,
  plannedActionIn,
  sectionIn,
  statementsIn
} from "../../../services/domain/handoff/parse.ts"
import { asksForFocus, validatePacket } from "../../../services/domain/handoff/validate.ts"
import { fingerprint } from "../../../services/domain/hash.ts"
import type { Client } from "../../../services/domain/hosts/conversations.ts"
import { limits } from "../../../services/domain/limits.ts"
import { withholdCredentials } from "../../../services/domain/secrets/screen.ts"
import { findWork } from "../project/lookup.ts"
import { journalOverlay, takeSnapshot } from "../project/snapshot.ts"
import { gatherHandoff, type HandoffRequest } from "./facts.ts"

interface PacketRequest extends HandoffRequest {
  readonly title?: string
  readonly notes?: ReadonlyArray<string>
  readonly decisions?: ReadonlyArray<string>
  readonly constraints?: ReadonlyArray<string>
  readonly risks?: ReadonlyArray<string>
  readonly planned_action?: string
}

const locate = (path: string) => Effect.map(Workspace, ({ cwd }) => resolve(cwd, path))

const readPacket = Effect.fnUntraced(function* (file: string) {
  return parsePacket(yield* (yield* Files).readText(yield* locate(file), limits.inputBytes))
})

const requireValid = (packet: Packet, only?: string) =>
  invalidPacket({ errors: validatePacket(packet).errors.filter(({ rule }) => rule === (only ?? rule)) }) ?? Effect.void

const verdictOn = (packet: Packet | string) => {
  const verdict = validatePacket(packet)
  return { ok: verdict.errors.length === 0, ...verdict }
}

/** A further action joins those that are planned, and whatever is planned is pending, whatever the packet said. */
const approvalLines = (planned: string | undefined, further: string | undefined) => {
  const joined = further && !planned?.includes(inline(further)) && [planned ?? [], inline(further)].flat().join("; ")
  return [...(joined ? [`- ${plannedLabel}: ${joined}`] : []), ...(planned || further ? ["- Status: PENDING"] : [])]
}

const buildPacket = Effect.fnUntraced(function* (input: PacketRequest, previous?: Packet, { newTask = false } = {}) {
  yield* takeSnapshot()
  const { facts, language } = yield* gatherHandoff({
    ...input,
    language: input.language ?? (previous && languageOf(previous.text))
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
  const task = previous && fieldIn(previous, "", "Previous task")?.value
  const render = (approval: ReadonlyArray<string>) =>
    renderPacket(draft, {
      additions: { ...additions, "Approval boundaries": approval },
      previous,
      reset: newTask || facts.focused ? ["Focus confirmation"] : [],
      keepsTitle: facts.conversation === undefined || task === "unknown" || task === facts.conversation
    })
  return render(approvalLines(plannedActionIn(parsePacket(render([]))), input.planned_action))
})

const exported = (packet: string, path: string | null) => ({
  ...verdictOn(packet),
  path,
  packet: withholdCredentials(packet)
})

export const exportPacket = Effect.fnUntraced(function* (input: PacketRequest) {
  const packet = yield* buildPacket(input)
  if (input.file) yield* (yield* Files).create(yield* locate(input.file), packet)
  return exported(packet, input.file ?? null)
})

export const refreshPacket = Effect.fnUntraced(function* (input: PacketRequest & { readonly file: string }) {
  const files = yield* Files
  const path = yield* locate(input.file)
  const before = fingerprint(yield* files.read(path, limits.inputBytes))
  const previous = yield* readPacket(input.file)
  // A mistyped path must not turn some other document into a packet.
  yield* requireValid(previous, "missing_title")
  const packet = yield* buildPacket(input, previous)
  yield* files.replace(path, packet, before)
  return exported(packet, input.file)
})

export const validatePacketFile = (file: string) => Effect.map(readPacket(file), verdictOn)

const placeDrift = Effect.fnUntraced(function* (header: (label: string) => string) {
  const { root } = yield* Workspace
  const revision = revisionOf(yield* (yield* Git).status)
  const commit = /\b[0-9a-f]{7,40}\b/.exec(header("Revision"))?.[0].slice(0, 12)
  return [
    ...(header("Workspace") === root ? [] : [{ section: "Workspace", was: [header("Workspace")], now: [root] }]),
    ...(commit === undefined || revision.startsWith(commit)
      ? []
      : [{ section: "Revision", was: [header("Revision")], now: [revision] }])
  ]
})

/** Nothing where the packet is not AWR's own, or there is no project to compare it with. */
const factDrift = Effect.fnUntraced(
  function* (file: string, packet: Packet, focus: string | undefined) {
    if (!stampIn(packet)) return undefined
    const index = yield* SourceIndex
    const gathered = Effect.gen(function* () {
      yield* index.refresh(yield* journalOverlay)
      // A packet with a focus describes that item, whatever was last worked on. Its line begins with the key.
      const [key] = focus?.split(" ") ?? []
      const work = key ? yield* Effect.catchTag(findWork(key), "NotFound", () => Effect.succeed(undefined)) : undefined
      return yield* gatherHandoff({ file, language: languageOf(packet.text), focus: work?.external_key })
    })
    const { facts, language } = yield* index.withoutKeeping(gathered)
    return packetDrift(composePacket(facts, language), packet)
  },
  Effect.catchTag("NotInitialized", () => Effect.succeed(undefined))
)

export const resumePacket = Effect.fnUntraced(function* (file: string) {
  const packet = yield* readPacket(file)
  yield* requireValid(packet)
  const field = (name: SectionName | "", label: string) => fieldIn(packet, name, label)?.value ?? ""
  const said = (name: SectionName) => statementsIn(packet, name).map(({ text }) => inline(text))
  const plan = sectionIn(packet, "Global plan")
  const focus = /^\[?USER-CONFIRMED/.test(field("Focus confirmation", "Status"))
    ? { item: field("Focus confirmation", "Focus"), done_condition: field("Focus confirmation", "Done condition") }
    : undefined
  const facts = yield* factDrift(file, packet, focus?.item)
  const isPending = field("Approval boundaries", "Status").startsWith("PENDING")
  return {
    ok: true,
    objective: said("Objective"),
    constraints: said("Constraints"),
    milestones: (plan?.rows ?? []).map(({ cells }) => {
      const cell = (column: string) => inline(cells[columnIn(plan, column)] ?? "")
      return { name: cell("Milestone"), state: cell("State"), outcome: cell("Outcome") }
    }),
    drift: [...(yield* placeDrift((label) => field("", label))), ...(facts ?? [])],
    facts_compared: facts !== undefined,
    pending_approval: isPending ? inline(field("Approval boundaries", plannedLabel)) : null,
    focus: focus ? { item: inline(focus.item), done_condition: inline(focus.done_condition) } : null,
    question: focusQuestion[languageOf(packet.text)]
  }
})

/** The bootstrap prompt, then the rest of the packet. Nothing else goes to the new conversation. */
const openingMessage = (packet: Packet) => {
  const [prompt, stamp] = [sectionIn(packet, "Bootstrap prompt"), stampIn(packet)]
  const rest = packet.sections.flatMap((section) => (section === prompt ? [] : [...section.heading, ...section.lines]))
  const parts = [prompt?.lines ?? [], rest].map((lines) => lines.map((line) => (line === stamp ? "" : line.source)))
  return `${parts.map((sources) => sources.join("").trim()).join("\n\n")}\n`.replaceAll("\r\n", "\n")
}

export const transferPacket = Effect.fnUntraced(function* ({
  client = "codex",
  user_confirmed,
  ...input
}: PacketRequest & { readonly client?: typeof Client.Type; readonly user_confirmed?: boolean }) {
  if (!user_confirmed) {
    return yield* new RuleViolation({
      message: "A fresh task needs the user's consent. Nothing was created.",
      hint: "Ask them first. Only after a clear yes, add --user-confirmed.",
      details: { rule: "consent_required" }
    })
  }
  const previous = input.file === undefined ? undefined : yield* readPacket(input.file)
  if (previous) yield* requireValid(previous)
  const packet_path = `.awr/handoffs/${yield* (yield* Journal).newId}.md`
  const prepare = Effect.fnUntraced(function* (title: string | undefined) {
    const packet = parsePacket(yield* buildPacket({ ...input, title }, previous, { newTask: true }))
    yield* requireValid(packet)
    yield* (yield* Files).overwrite(packet_path, packet.text)
    const known = fieldIn(packet, "", "Previous task title")?.value ?? "unknown"
    return {
      ok: true,
      packet_path,
      prompt: openingMessage(packet),
      title: title ?? (known === "unknown" ? null : known)
    }
  })
  const prepared = yield* prepare(input.title)
  if (client !== "codex") return { ...prepared, thread_id: null, first_answer: null, notes: [] }

  const source = input.conversation ?? (yield* CallerIdentity).conversation?.id
  return yield* Effect.gen(function* () {
    const codex = yield* (yield* ClientHooks).codexThreads
    const found = input.title || !source ? undefined : yield* codex.titleOf(source)
    const sent = found ? yield* prepare(found) : prepared
    const created = yield* codex.create(sent.prompt, sent.title)
    const unready = asksForFocus(created.first_answer) ? [] : ["Its first answer does not ask for the focus: check it."]
    return { ...sent, ...created, notes: [...created.notes, ...unready] }
  }).pipe(
    Effect.scoped,
    Effect.catchTag(
      "RunFailed",
      ({ message, hint, details }) =>
        new RunFailed({
          message,
          hint: `${hint} Stay in this conversation; the packet is kept at ${packet_path}.`,
          details: { ...details, packet_path }
        })
    )
  )
})
