// From facts to the lines of each section. What AWR has just read is CONFIRMED; what an agent saved is REPORTED.
import type { GitState } from "../intake/inventory.ts"
import { describeHolder, type Holding } from "../journal/claims.ts"
import { type Execution, type Observation, outcomeWords } from "../journal/executions.ts"
import type { Checkpoint, Wait } from "../journal/records.ts"
import { criteriaOf } from "../readiness/outline.ts"
import type { Overview } from "../readiness/survey.ts"
import { withholdCredentials } from "../secrets/screen.ts"
import {
  type Decision,
  type Goal,
  lineOf,
  type Rule,
  shortKey,
  type SourceState,
  type Work
} from "../sources/projection.ts"
import { clip, shellWord } from "../text/wording.ts"
import { sensitiveStep } from "./danger.ts"
import { type Draft, focusQuestion, type Language, plannedLabel, tableColumns } from "./packet.ts"
import { phrases, type Phrases } from "./phrases.ts"
import type { Milestone } from "./roadmap.ts"

export interface Underway {
  readonly work: Work
  readonly holding: Holding | undefined
  readonly checkpoint: Checkpoint | undefined
  readonly steps: ReadonlyArray<Checkpoint>
  readonly waits: ReadonlyArray<Wait>
  readonly observed: ReadonlyArray<readonly [Execution, Observation]>
}

export interface HandoffFacts {
  readonly name: string
  readonly root: string
  readonly now: number
  readonly conversation: string | undefined
  readonly git: GitState
  readonly overview: Overview
  readonly sources: ReadonlyArray<SourceState>
  readonly goals: ReadonlyArray<Goal>
  readonly rules: ReadonlyArray<Rule>
  readonly decisions: ReadonlyArray<Decision>
  readonly roadmap: ReadonlyArray<Milestone>
  readonly approvalSources: ReadonlyArray<string>
  readonly current: Underway | undefined
  /** The user has chosen `current` as the focus, in this conversation. */
  readonly focused: boolean
  readonly others: ReadonlyArray<{ readonly work: Work; readonly holding: Holding }>
  readonly blocked: ReadonlyArray<Work>
  readonly validation: Execution | undefined
}

/** Users' text on one line, where it cannot open a section or a comment, and without any credential. */
export const inline = (text: string, length = Infinity) =>
  clip(withholdCredentials(clip(text, Infinity)), length).replaceAll("<!--", "<\\!--")

const row = (...cells: ReadonlyArray<string>) =>
  `| ${cells.map((cell) => inline(cell).replace(/(?<!\\)\\*\|/g, "\\|")).join(" | ")} |`

const table = (name: keyof typeof tableColumns, rows: ReadonlyArray<ReadonlyArray<string>>) => [
  row(...tableColumns[name]),
  `|${"---|".repeat(tableColumns[name].length)}`,
  ...rows.map((cells) => row(...cells))
]

/** Backticks or tildes at the start of an item would open a code block. */
const bullets = (texts: ReadonlyArray<string | false | undefined>) =>
  texts.flatMap((text) => (text ? `- ${inline(text).replace(/^(?=`{3,}[^`]*$|~~~)/, "\\")}` : []))

const numbered = (texts: ReadonlyArray<string>) => texts.map((text) => `1. ${inline(text)}`)

const orElse = (texts: ReadonlyArray<string>, nothing: string) => (texts.length > 0 ? texts : [nothing])
const firstOf = (texts: ReadonlyArray<string>, most: number, say: Phrases) =>
  texts.length > most ? [...texts.slice(0, most), say.more(texts.length - most)] : texts
const named = ({ external_key, title }: Work) => `${shortKey(external_key)} ${inline(title, 80)}`
const keyWord = ({ external_key }: Work) => shellWord(shortKey(external_key))
const timeOf = (time: number) => `${new Date(time).toISOString().slice(0, 16)}Z`

export const revisionOf = (git: GitState) =>
  git.state === "repository" && git.head ? `${git.head.slice(0, 12)} on ${git.branch ?? "no branch"}` : "unknown"

export const gateLines = (consented: boolean, now: number) =>
  bullets([
    `Intent: ${consented ? "NEW-TASK" : "CHECKPOINT"}`,
    `Status: ${consented ? "USER-CONFIRMED" : "NOT-REQUESTED"}`,
    "Trigger: USER-REQUEST",
    "Prompt: unknown",
    `Observed: ${timeOf(now)}`
  ])

const focus = ({ current, focused }: HandoffFacts, language: Language) => {
  const item = current && `${named(current.work)} (${lineOf(current.work)})`
  return bullets(
    current && focused
      ? ["Status: USER-CONFIRMED", `Focus: ${item}`, `Done condition: ${criteriaOf(current.work).join("; ")}`]
      : [
          "Status: PENDING",
          `Candidate: ${item ? `[REPORTED] ${item}` : phrases[language].noCandidate}`,
          `Required question: \`${focusQuestion[language]}\``
        ]
  )
}

const currentState = ({ overview, current, others, validation }: HandoffFacts, say: Phrases) => {
  const steps = current?.steps.map(({ digest }) => `[REPORTED] ${say.implemented}: ${inline(digest ?? "", 160)}`) ?? []
  const tested = validation && validation.work === current?.work.external_key && validation.finished_at !== null
  return bullets([
    `[CONFIRMED] ${say.ledger(overview.statuses["completed"] ?? 0, overview.total, overview.completions["verified"] ?? 0)}`,
    ...firstOf(
      [...(current?.holding ? [{ ...current, holding: current.holding }] : []), ...others].map(
        ({ work, holding }) => `[CONFIRMED] ${named(work)} ${say.heldBy(describeHolder(holding))}`
      ),
      5,
      say
    ).map((line) => (line.startsWith("[") ? line : `[CONFIRMED] ${line}`)),
    current?.checkpoint && `[REPORTED] ${say.nextAction}: ${current.checkpoint.next_action}`,
    ...orElse(steps, `[UNKNOWN] ${say.nothingImplemented}`),
    tested
      ? `[CONFIRMED] ${say.tested(outcomeWords(validation), `\`${inline(validation.purpose, 120)}\``)}`
      : `[UNKNOWN] ${say.untested}`,
    `[UNKNOWN] ${say.reviewed}`,
    `[UNKNOWN] ${say.deployed}`,
    ...(current?.observed ?? []).map(
      ([{ key, purpose }, seen]) =>
        `[${seen.status === "unknown" ? "UNKNOWN" : "CONFIRMED"}] ${say.execution(key, outcomeWords(seen), inline(purpose, 60))}`
    )
  ])
}

const risks = ({ current, blocked, sources }: HandoffFacts, say: Phrases) => {
  const blockers = [
    ...sources.flatMap(({ path, fault }) => (fault ? `${path}: ${fault.message}` : [])),
    ...(current?.waits ?? []).flatMap(({ question, reply }) =>
      reply === null ? `${say.waitingFor}: ${question}` : []
    ),
    ...firstOf(
      blocked.map((work) => `${named(work)}: ${inline(work.blocker ?? work.status, 120)}`),
      3,
      say
    )
  ]
  const loops = (current?.checkpoint?.open_loops ?? []).map((loop) => `${say.openLoop}: ${loop}`)
  return numbered([
    ...blockers.map((it) => `**BLOCKER:** ${it}`),
    ...orElse(loops, blockers.length > 0 ? "" : say.noRisks).flatMap((it) => (it ? `**NON-BLOCKING:** ${it}` : []))
  ])
}

const changes = ({ git }: HandoffFacts, say: Phrases) => {
  if (git.state !== "repository" || git.dirty_total === 0) return [git.state === "repository" ? say.clean : say.noGit]
  const shown = git.dirty_paths.slice(0, 12)
  const rest = git.dirty_total > shown.length ? [`+${git.dirty_total - shown.length} (git status)`] : []
  return table(
    "Changes",
    [...shown, ...rest].map((path) => [path, say.uncommitted, say.provenance])
  )
}

const evidenceMap = ({ sources, current, validation, now }: HandoffFacts, say: Phrases) => {
  const rows = sources
    .filter(({ role }) => role === "primary")
    .slice(0, 6)
    .map(({ domain, path, freshness }) => [
      say.sourceAs(domain),
      freshness === "fresh" ? "CONFIRMED" : "UNKNOWN",
      path,
      timeOf(now)
    ])
  if (current?.checkpoint) {
    const history = `awr work history ${keyWord(current.work)}`
    rows.push([say.nextAction, "REPORTED", history, timeOf(current.checkpoint.created_at)])
  }
  if (validation?.finished_at) {
    const run = `awr execution show ${shellWord(validation.key)}`
    rows.push([inline(validation.purpose, 60), "CONFIRMED", run, timeOf(validation.finished_at)])
  }
  return table("Evidence map", rows)
}

const nextActions = ({ current, focused }: HandoffFacts, say: Phrases) => {
  const start = `awr start${current ? ` ${keyWord(current.work)}${current.holding ? " --take-over" : ""}` : ""}`
  return numbered(focused ? [say.takeFocus(start), say.recheck, say.askAgain] : [say.ask, say.take(start), say.recheck])
}

export const composePacket = (facts: HandoffFacts, language: Language): Draft => {
  const say = phrases[language]
  const { current, validation, now } = facts
  const nextAction = current?.checkpoint?.next_action ?? current?.work.next_action ?? ""
  const sensitive = sensitiveStep.test(nextAction)
  const goalLine = ({ title, status, summary, success_criteria: criteria }: Goal) =>
    `${title} (${status ?? say.unknown})${criteria.length > 0 ? `. ${say.doneWhen}: ${criteria.join("; ")}` : summary ? `: ${inline(summary, 300)}` : ""}`
  const answers = (current?.waits ?? []).flatMap(({ question, status, reply }) =>
    status === "answered" ? `[REPORTED] ${question} ${say.answered}: ${reply}` : []
  )
  return {
    "": [
      `# Project Handoff: ${inline(facts.name)}`,
      "",
      `Generated: ${timeOf(now)}`,
      `Workspace: ${inline(facts.root)}`,
      `Previous task: ${inline(facts.conversation ?? "unknown")}`,
      "Previous task title: unknown",
      `Revision: ${inline(revisionOf(facts.git))}`
    ],
    "Migration gate": gateLines(false, now),
    Objective: bullets(orElse(firstOf(facts.goals.map(goalLine), 4, say), say.noGoal)),
    "Global plan": table(
      "Global plan",
      facts.roadmap.map(({ name, outcome, state, dependsOn, progress, place }) => [
        inline(name, 80),
        inline(outcome ?? say.unknown, 60),
        state,
        dependsOn.join(", ") || say.none,
        say.progress(progress.completed, progress.total, progress.verified) + (place ? `; ${place}` : "")
      ])
    ),
    "Focus confirmation": focus(facts, language),
    Constraints: bullets(
      orElse(
        facts.rules.map(
          ({ title, text, scope }) =>
            `${title}${scope && scope.type !== "project" ? ` (${scope.type} ${scope.value})` : ""}${text && `: ${text}`}`
        ),
        say.noRules
      )
    ),
    "Approval boundaries": bullets([
      `Sources: ${facts.approvalSources.join(", ") || say.none}`,
      `${plannedLabel}: ${sensitive ? `[INFERRED] ${nextAction}` : say.none}`,
      `Status: ${sensitive ? "PENDING" : "NOT-REQUIRED"}`
    ]),
    "Current state": currentState(facts, say),
    Decisions: bullets(
      orElse(
        [
          ...answers,
          ...firstOf(
            facts.decisions.map(({ title, source_ref }) => `${inline(title, 80)} (${source_ref.path})`),
            5,
            say
          )
        ],
        say.noDecisions
      )
    ),
    "Evidence map": evidenceMap(facts, say),
    Changes: changes(facts, say),
    Validation: bullets([
      validation
        ? `\`${validation.purpose}\`: ${outcomeWords(validation)} (${shortKey(validation.work ?? "")}, ${timeOf(validation.finished_at ?? validation.created_at)})`
        : say.noValidation
    ]),
    "Risks and open questions": risks(facts, say),
    "Next actions": nextActions(facts, say),
    "Bootstrap prompt": [say.bootstrap]
  }
}
