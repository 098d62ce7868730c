// Turns the last `verify` and the caller's checks into a report and evidence, for the usual gates to judge.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Struct from "effect/Struct"
import { CallerIdentity } from "../../../services/Call.ts"
import { ContextCompiler } from "../../../services/ContextCompiler.ts"
import { Files } from "../../../services/Files.ts"
import { Journal } from "../../../services/Journal.ts"
import type { CompletionInput, Report } from "../../../services/domain/completion/documents.ts"
import { EvidenceMissing, InvalidInput, SourceConflict } from "../../../services/domain/errors.ts"
import { sha256 } from "../../../services/domain/hash.ts"
import { notesFolder } from "../../../services/domain/notes/notes.ts"
import type { Session } from "../../../services/domain/journal/records.ts"
import { briefProof } from "../../../services/domain/proof/proof.ts"
import { criteriaOf } from "../../../services/domain/readiness/outline.ts"
import type { Work } from "../../../services/domain/sources/projection.ts"
import { plural } from "../../../services/domain/text/wording.ts"
import { settleExecutions } from "../executions/lifecycle.ts"
import type { Snapshot } from "../project/snapshot.ts"
import { callersWork } from "../sessions/lifecycle.ts"
import { nextFor } from "../sessions/start/choice.ts"
import type { OwnWorkInput } from "../sessions/subagents.ts"
import { commitToLedger } from "../writes/commit.ts"
import { checksGateOf, completeOnConfirmation, completeOnEvidence, stateGate, type Closing } from "./complete.ts"
import { recordEvidence } from "./evidence.ts"
import { lastRun } from "./runs.ts"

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

const reportOn = Effect.fnUntraced(function* (closing: Closing, given: ReadonlyArray<string>) {
  const { project, work, session } = closing
  const { present, runs: required } = yield* checksGateOf(closing)
  const runs = project.verify ? required : yield* lastRun(project, work, session, present)
  const passed = runs.filter(({ run }) => run.status === "succeeded")
  const { run, source_sha, scope } = yield* Effect.orDie(Arr.head(passed))
  const command = passed.map((it) => it.run.purpose).join(" && ")
  const criteria = criteriaOf(work)
  const facts = {
    source_sha,
    command,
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
    summary: `${command} passed, and ${session.agent_id} checked each criterion`.slice(-8192)
  })
  const acceptance = criteria.map((criterion) => ({ criterion, evidence: [external_key] }))
  return {
    evidence,
    criteria,
    backing: { runs, present },
    input: { version: 1, source_sha, acceptance } satisfies CompletionInput
  }
})

type DoneRequest = OwnWorkInput & { readonly checks?: ReadonlyArray<string>; readonly confirm?: string }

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

  const report = input.confirm ? undefined : yield* reportOn(closing, input.checks ?? [])
  const { write, unwritten, proof, open_loops } = report
    ? yield* completeOnEvidence(closing, report.input, report.criteria, report.backing)
    : yield* completeOnConfirmation(closing, "user_confirmation")
  const dirty = new Set(report?.backing.present?.files.map(({ path }) => path))
  const ledger = write?.patch.files.map(({ path }) => path) ?? []
  const notes = [...dirty].filter((path) => path.startsWith(`${notesFolder}/`))
  const result = {
    work: { external_key: work.external_key, title: work.title },
    branch_id: session.branch_id,
    completion: proof.review ? ("in_review" as const) : report ? ("verified" as const) : ("user_confirmation" as const),
    evidence: report ? Struct.pick(report.evidence, "external_key", "locator", "command", "source_sha") : null,
    proof: briefProof(proof),
    open_loops,
    to_commit:
      proof.file && proof.changes
        ? [proof.file, ...ledger, ...proof.changes.map(({ path }) => path).filter((path) => dirty.has(path)), ...notes]
        : [],
    title_is_criterion: work.acceptance.length === 0,
    ...unwritten
  }
  return { write, result }
})

export const finishWork = Effect.fnUntraced(function* (input: DoneRequest) {
  const { proposal, event, branch_id, ...output } = yield* commitToLedger({ name: "done", input }, (snapshot) =>
    decide(input, snapshot)
  )
  const isOnlyWork = (yield* CallerIdentity).work !== undefined
  const free = isOnlyWork ? undefined : yield* nextFor(output.proof.by.name, branch_id)
  return { ...output, next_work: free ? { external_key: free.external_key, title: free.title } : null }
})
