// The sections that L0 and L1 share.
import * as Arr from "effect/Array"
import { commandLine, isAwaited, isSettled, outcomeWords, type Execution } from "../journal/executions.ts"
import type { Checkpoint } from "../journal/records.ts"
import { countBy } from "../organization/gaps.ts"
import { partyName } from "../proof/proof.ts"
import { clip, someOf } from "../text/wording.ts"
import { rulesInForce, type RuleInForce } from "./applicability.ts"
import { bullet, labelled, type Chunk } from "./chunks.ts"
import type { Dossier } from "./dossier.ts"
import type { Gap } from "./packets.ts"

/** Makes the chunks of one section. Absent text makes none. */
export const inSection =
  (section: string) =>
  (key: string, text: string | false | null | undefined, more?: Pick<Chunk, "optional" | "entity">): Array<Chunk> =>
    text ? [{ section, key, text, ...more }] : []

export const optionalChunk = (priority: number, noun: string) => ({ optional: { priority, noun } })

/** What any bare checklist leaves unsaid, by the code of its gap. */
const unsaid = new Map([
  ["goal_missing", "no goal"],
  ["goal_unconfirmed", "no confirmed goal"],
  ["missing_acceptance", "no criteria (the title stands in)"],
  ["missing_next_action", "no next action"]
])

/** Each real trouble gets a line. What is merely unsaid shares one. */
export const gapChunks = (gaps: ReadonlyArray<Gap>) => {
  const reasonsOf = (some: ReadonlyArray<Gap>) => [...new Set(some.map(({ reason }) => reason))]
  const advice = reasonsOf(gaps.filter(({ code }) => unsaid.has(code)))
  const lacks = [...unsaid].filter(([code]) => gaps.some((gap) => gap.code === code)).map(([, words]) => words)
  return [
    ...reasonsOf(gaps.filter(({ code }) => !unsaid.has(code))),
    ...(advice.length > 1 ? [`So far the work has ${lacks.join(", ")}.`] : advice)
  ].flatMap((reason, at) => inSection("Gaps")(`${at + 1}`, bullet(reason)))
}

const ruleLine = ({ rule, applies }: RuleInForce) => {
  const scope = applies === "unknown" && rule.scope ? `, for ${rule.scope.type} ${rule.scope.value}` : ""
  const isPreamble = rule.external_key.endsWith("#preamble")
  const text = [isPreamble ? "" : rule.title, rule.text].filter((part) => part !== "")
  // A body of several lines keeps its own first line, so that a list stays a list.
  return bullet(`[${rule.severity ?? "unrated"}${scope}] ${text.join(rule.text.includes("\n") ? ":\n" : ": ")}`)
}

export const ruleChunks = (dossier: Dossier): ReadonlyArray<Chunk> =>
  rulesInForce(dossier)
    .toSorted((a, b) => Number(b.binding) - Number(a.binding))
    .flatMap((inForce) => {
      const { external_key, severity } = inForce.rule
      return inSection("Rules")(external_key, ruleLine(inForce), {
        entity: `rule:${external_key}`,
        ...(!inForce.binding && optionalChunk(severity === "soft" ? 50 : 70, `${severity} rule`))
      })
    })

/** A saved next action is the later word, so the ledger's is then named as the ledger's. */
export const nextActionLine = (nextAction: string | null, checkpoint: Checkpoint | undefined) =>
  nextAction !== null &&
  nextAction !== checkpoint?.next_action &&
  labelled(checkpoint ? "The ledger's next action: " : "Next action: ", nextAction)

export const checkpointChunks = (checkpoint: Checkpoint | undefined) => {
  if (!checkpoint) return []
  const chunk = inSection("Last checkpoint")
  const loops = checkpoint.open_loops.map((loop, at) => bullet(loop, `${at + 1}.`))
  return [
    ...chunk("next_action", labelled("Next action: ", checkpoint.next_action)),
    ...chunk("open_loops", loops.length > 0 && ["Open loops:", ...loops].join("\n"))
  ]
}

/** An open question is mandatory, and so is an answer that no checkpoint has taken in yet. */
export const questionChunks = ({ waits, checkpoint }: Dossier) =>
  waits.flatMap(({ question, status, reply, replied_by, earlier_reply, closed_revision }, at) => {
    const outcome =
      reply === null
        ? "  Not answered yet. Do not decide it for the user."
        : labelled(status === "answered" ? "  Answer: " : "  Withdrawn: ", reply) +
          (replied_by ? `\n${labelled("  Given by: ", partyName(replied_by))}` : "") +
          (earlier_reply ? `\n${labelled("  It corrects, and replaces: ", clip(earlier_reply, 200))}` : "")
    const takenIn = closed_revision !== null && closed_revision < (checkpoint?.project_revision ?? 0)
    return inSection("Questions for the user")(
      `${waits.length - at}`,
      `${bullet(question)}\n${outcome}`,
      takenIn ? optionalChunk(24, "answer") : {}
    )
  })

/** Past this many commands, the older `verify` runs give way to the agent's own notes. */
const mostMandatoryChecks = 3

/** Each finished run of a `verify` command is folded into that command's latest. */
const folded = (executions: ReadonlyArray<Execution>) => {
  const isCheck = (run: Execution) => run.verifies !== null && isSettled(run)
  const series = Object.values(
    Arr.groupBy(executions, (run) => (isCheck(run) ? `check ${run.purpose}` : `run ${run.id}`))
  )
  let checks = 0
  return series.map(([execution, ...earlier]) => ({
    execution,
    earlier,
    isOld: isCheck(execution) && checks++ >= mostMandatoryChecks
  }))
}

export const executionChunks = ({ executions }: Dossier) =>
  folded(executions).flatMap(({ execution, earlier, isOld }) => {
    const { key, purpose, command, reference, status, abandoned } = execution
    const outcomes = Object.entries(countBy(earlier, outcomeWords)).map(([outcome, count]) => `${count} ${outcome}`)
    const state = isAwaited(execution) ? `${status} when last recorded; do not start it again` : outcomeWords(execution)
    const why = abandoned ? ` (${clip(abandoned.reason, 120)})` : ""
    // A reference is the only way to the result, so it stays whole. The purpose of a `verify` is its command.
    const run =
      reference ?? (purpose === commandLine(command) || execution.verifies ? undefined : clip(commandLine(command), 60))
    const line = `${key} ${state}${why}: ${clip(purpose, 60)}${run ? ` (${run})` : ""}`
    const history = earlier.length > 0 ? `; before that ${someOf(outcomes)}` : ""
    return inSection("Executions, newest first")(
      key,
      bullet(line + history),
      isOld ? optionalChunk(56, "earlier check") : {}
    )
  })

export const sourceVersions = ({ sources }: Dossier) =>
  sources.map(({ id, locator, source_revision, fingerprint }) => ({
    source_id: id,
    locator,
    source_revision,
    fingerprint
  }))
