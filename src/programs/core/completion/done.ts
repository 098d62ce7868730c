// Turns the last `verify` and the caller's checks into a report and evidence, for the usual gates to judge.
import * as Effect from "effect/Effect"
import * as Struct from "effect/Struct"
import { ContextCompiler } from "../../../services/ContextCompiler.ts"
import { Files } from "../../../services/Files.ts"
import { Journal } from "../../../services/Journal.ts"
import { Workspace } from "../../../services/Workspace.ts"
import type { CompletionInput, Report } from "../../../services/domain/completion/documents.ts"
import { changedSince, sourceSha } from "../../../services/domain/completion/source-binding.ts"
import { EvidenceMissing, InvalidInput, SourceConflict } from "../../../services/domain/errors.ts"
import { sha256 } from "../../../services/domain/hash.ts"
import { outcomeWords } from "../../../services/domain/journal/executions.ts"
import type { Session } from "../../../services/domain/journal/records.ts"
import { criteriaOf } from "../../../services/domain/readiness/outline.ts"
import type { Work } from "../../../services/domain/sources/projection.ts"
import { plural, shellWord, someOf } from "../../../services/domain/text/wording.ts"
import { settleExecutions } from "../executions/lifecycle.ts"
import type { Snapshot } from "../project/snapshot.ts"
import type { CallerInput } from "../sessions/caller.ts"
import { callersWork } from "../sessions/lifecycle.ts"
import { firstFree } from "../sessions/start/choice.ts"
import { commitToLedger } from "../writes/commit.ts"
import { type Closing, completeOnConfirmation, completeOnEvidence, stateGate } from "./complete.ts"
import { recordEvidence } from "./evidence.ts"
import { filesInScope, hashFiles, keptBinding } from "./sources.ts"

/** The work's last `verify` in this checkout, provided that it passed on the files as they still are. */
const passingRun = Effect.fnUntraced(function* (work: Work, session: Session) {
  const { checkout } = yield* Workspace
  const runs = yield* (yield* Journal).list("execution", { work: work.external_key, branch: session.branch_id })
  const run = runs.find((it) => it.verifies && it.checkout === checkout)
  if (!run?.verifies) {
    const hint = 'Run your checks first: awr verify -- COMMAND. If there is nothing to run: awr done --confirm "…"'
    return yield* new EvidenceMissing({ message: "Nothing has been verified for this work.", hint })
  }
  const { source_sha, scope } = run.verifies
  const again = `awr verify ${scope.includes(".") ? "" : scope.map((place) => `--source ${shellWord(place)} `).join("")}-- ${run.purpose}`
  if (run.status !== "succeeded") {
    const state = run.status === "failed" ? outcomeWords(run) : "has no result"
    return yield* new EvidenceMissing({ message: `The last run ${state}.`, hint: `Make it pass: ${again}` })
  }
  const binding = yield* keptBinding(run)
  if (!binding || sourceSha(binding.sources) !== source_sha) {
    return yield* new EvidenceMissing({
      message: "The record of the last run's sources is gone.",
      hint: `Run it again: ${again}`
    })
  }
  const changed = changedSince(binding, yield* hashFiles(filesInScope(scope)))
  if (changed.length === 0) return { run, source_sha, scope }
  return yield* new SourceConflict({
    message: `Changed since the last run: ${someOf(changed)}.`,
    hint: `Run it again: ${again}`,
    details: { changed }
  })
})

const checksOf = Effect.fnUntraced(function* (given: ReadonlyArray<string>, criteria: ReadonlyArray<string>) {
  const details = new Map<number, string>()
  for (const check of given) {
    const number = Number.parseInt(check)
    if (number < 1 || number > criteria.length || details.has(number)) {
      const problem = details.has(number)
        ? "is checked twice"
        : `is not among the work's ${plural(criteria.length, "criterion", "criteria")}`
      return yield* new InvalidInput({
        message: `Criterion ${number} ${problem}.`,
        hint: "Give one --check for each number that awr start shows."
      })
    }
    details.set(number, check.slice(check.indexOf("=") + 1).trim())
  }
  const missing = criteria.flatMap((text, at) => (details.has(at + 1) ? [] : { number: at + 1, text }))
  if (missing.length > 0) {
    return yield* new EvidenceMissing({
      message: `Not checked yet: ${missing.map(({ number, text }) => `${number}. ${text}`).join("; ")}`,
      hint: `Check each, and add: ${missing.map(({ number }) => `--check ${number}="what you saw"`).join(" ")}`
    })
  }
  return criteria.map((text, at) => ({
    name: `criterion ${at + 1}`,
    passed: true,
    details: details.get(at + 1),
    criteria: [text]
  }))
})

export const prove = Effect.fnUntraced(function* (work: Work, session: Session, given: ReadonlyArray<string>) {
  const { run, source_sha, scope } = yield* passingRun(work, session)
  const criteria = criteriaOf(work)
  const facts = {
    source_sha,
    command: run.purpose,
    scope,
    verified_at: Math.min(run.finished_at ?? 0, yield* (yield* Journal).now)
  }
  const report: Report = {
    version: 1,
    work_item: work.external_key,
    ...facts,
    checks: yield* checksOf(given, criteria)
  }
  const execution = { id: run.id, argv: run.command, cwd: run.cwd, exit_code: run.exit_code }
  const text = `${JSON.stringify({ ...report, execution, checked_by: session.agent_id }, null, 2)}\n`

  const hash = sha256(text)
  const external_key = `${run.key}-${hash.slice(0, 8)}`
  const locator = `.awr/artifacts/${external_key}.json`
  yield* (yield* Files).overwrite(locator, text)
  const evidence = yield* recordEvidence({
    ...{ external_key, locator, ...facts, sha256: hash, report: text },
    work: work.external_key,
    branch_id: session.branch_id,
    evidence_type: "completion_report",
    level: "locally_verified",
    summary: `${run.purpose} passed, and ${session.agent_id} checked each criterion`.slice(-8192)
  })
  const acceptance = criteria.map((criterion) => ({ criterion, evidence: [external_key] }))
  return { evidence, criteria, input: { version: 1, source_sha, acceptance } satisfies CompletionInput }
})

type DoneRequest = CallerInput & { readonly checks?: ReadonlyArray<string>; readonly confirm?: string }

const refuseChangedTerms = Effect.fnUntraced(function* (work: Work, session: Session) {
  const terms = yield* (yield* ContextCompiler).terms({ work, agent: session.agent_id })
  if (session.delivered?.terms === terms) return
  return yield* new SourceConflict({
    message: session.delivered
      ? "The criteria or the hard rules have changed since you read them."
      : "This session has not been shown the criteria and the rules.",
    hint: "Read them as they are now: awr start"
  })
})

const decide = Effect.fnUntraced(function* (input: DoneRequest, { project }: Snapshot) {
  const { session, work } = yield* callersWork(input)
  const reason = input.confirm ?? `${session.agent_id} verified the work and checked each criterion`
  const closing: Closing = { project, work, session, reason, endSession: true, whenReadOnly: "record" }
  yield* stateGate(closing)
  yield* refuseChangedTerms(work, session)
  yield* settleExecutions(work.external_key, session.branch_id)

  const proof = input.confirm ? undefined : yield* prove(work, session, input.checks ?? [])
  const { write, unwritten } = proof
    ? yield* completeOnEvidence(closing, proof.input, proof.criteria)
    : yield* completeOnConfirmation(closing, "user_confirmation")
  const result = {
    work: { external_key: work.external_key, title: work.title },
    branch_id: session.branch_id,
    completion: proof ? ("verified" as const) : ("user_confirmation" as const),
    evidence: proof ? Struct.pick(proof.evidence, "external_key", "locator", "command", "source_sha") : null,
    title_is_criterion: work.acceptance.length === 0,
    ...unwritten
  }
  return { write, result }
})

export const finishWork = Effect.fnUntraced(function* (input: DoneRequest) {
  const { proposal, event, branch_id, ...output } = yield* commitToLedger({ name: "done", input }, (snapshot) =>
    decide(input, snapshot)
  )
  const free = yield* firstFree(branch_id)
  return { ...output, next_work: free ? { external_key: free.external_key, title: free.title } : null }
})
