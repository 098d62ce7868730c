// From facts to the lines of each section. What AWR has just read is CONFIRMED; what an agent saved is REPORTED.
import { describeHolder, type Holding } from "../claims.ts"
import { type Execution, type Observation, outcomeWords } from "../executions.ts"
import type { GitState } from "../intake/inventory.ts"
import { type Decision, type Goal, lineOf, type Rule, shortKey, type SourceState, type Work } from "../projection.ts"
import type { Checkpoint, Wait } from "../records.ts"
import { withholdCredentials } from "../secrets/screen.ts"
import type { Overview } from "../survey.ts"
import { clip, shellWord, someOf } from "../wording.ts"
import { sensitiveStep } from "./danger.ts"
import { columns, focusQuestion, type Language, type SectionName } from "./packet.ts"
import { type Phrases, phrases } from "./phrases.ts"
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
  readonly others: ReadonlyArray<{ readonly work: Work; readonly holding: Holding }>
  readonly blocked: ReadonlyArray<Work>
  readonly validation: Execution | undefined
}

export type Draft = Readonly<Record<SectionName | "", ReadonlyArray<string>>>

/** Users' text on one line, where it cannot open a section or a comment, and without any credential. */
export const inline = (text: string, length = Infinity) =>
  clip(withholdCredentials(clip(text, Infinity)), length).replaceAll("<!--", "<\\!--")

const row = (...cells: ReadonlyArray<string>) =>
  `| ${cells.map((cell) => inline(cell).replace(/\\?\|/g, "\\|")).join(" | ")} |`

const table = (name: keyof typeof columns, rows: ReadonlyArray<ReadonlyArray<string>>) => [
  row(...columns[name]),
  `|${"---|".repeat(columns[name].length)}`,
  ...rows.map((cells) => row(...cells))
]

const bullets = (texts: ReadonlyArray<string | false | undefined>) =>
  texts.flatMap((text) => (text ? `- ${inline(text)}` : []))
const numbered = (texts: ReadonlyArray<string>) => texts.map((text) => `1. ${inline(text)}`)
const orElse = (texts: ReadonlyArray<string>, nothing: string) => (texts.length > 0 ? texts : [nothing])
const firstOf = (texts: ReadonlyArray<string>, most: number, say: Phrases) =>
  texts.length > most ? [...texts.slice(0, most), say.more(texts.length - most)] : texts
const named = ({ external_key, title }: Work) => `${shortKey(external_key)} ${inline(title, 80)}`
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
  const candidate = current && shellWord(shortKey(current.work.external_key))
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
        someOf(dependsOn, 3) || say.none,
        say.progress(progress.completed, progress.total, progress.verified) + (place ? `; ${place}` : "")
      ])
    ),
    "Focus confirmation": bullets([
      "Status: PENDING",
      `Candidate: ${current ? `[REPORTED] ${named(current.work)} (${lineOf(current.work)})` : say.noCandidate}`,
      `Required question: \`${focusQuestion[language]}\``
    ]),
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
      `Planned confirmation-required action: ${sensitive ? `[INFERRED] ${nextAction}` : say.none}`,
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
    "Evidence map": table("Evidence map", [
      ...facts.sources
        .filter(({ role }) => role === "primary")
        .slice(0, 6)
        .map(({ domain, path, freshness }) => [
          say.sourceAs(domain),
          freshness === "fresh" ? "CONFIRMED" : "UNKNOWN",
          path,
          timeOf(now)
        ]),
      ...(current?.checkpoint
        ? [[say.nextAction, "REPORTED", `awr work history ${candidate}`, timeOf(current.checkpoint.created_at)]]
        : []),
      ...(validation?.finished_at
        ? [
            [
              inline(validation.purpose, 60),
              "CONFIRMED",
              `awr execution show ${shellWord(validation.key)}`,
              timeOf(validation.finished_at)
            ]
          ]
        : [])
    ]),
    Changes: changes(facts, say),
    Validation: bullets([
      validation
        ? `\`${validation.purpose}\`: ${outcomeWords(validation)} (${shortKey(validation.work ?? "")}, ${timeOf(validation.finished_at ?? validation.created_at)})`
        : say.noValidation
    ]),
    "Risks and open questions": risks(facts, say),
    "Next actions": numbered([
      say.ask,
      say.take(`awr start${candidate ? ` ${candidate}${current.holding ? " --take-over" : ""}` : ""}`),
      say.recheck
    ]),
    "Bootstrap prompt": [say.bootstrap]
  }
}
