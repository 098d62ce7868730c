// A report joins what really ran to what the caller says it checked. An exit code alone never makes a check.
import * as Effect from "effect/Effect"
import { Files } from "../../services/Files.ts"
import { EvidenceMissing, NotFound, SourceConflict } from "../../services/domain/errors.ts"
import { sha256 } from "../../services/domain/hash.ts"
import { commandLine } from "../../services/domain/journal/executions.ts"
import type * as Input from "./inputs.ts"
import { finishWorkflow, isCompleted, isRecorded, submitEvidence } from "./lifecycle.ts"
import { callProgram, requireCapabilities } from "./program.ts"
import { Preflight } from "./replies.ts"
import { request } from "./requests.ts"
import { changesSinceRun, collectRun, describeChanges, findRun } from "./runs.ts"
import type { Store } from "./state.ts"
import { acknowledgedHash, activeSession } from "./writes.ts"

const buildReport = Effect.fnUntraced(function* (store: Store, review: typeof Input.Review.Type) {
  const { key, reviewer, checks, evidence_key } = review
  const { eligible, problems, status, source_sha, execution } = yield* collectRun(store, { key })
  const { collection, command, sources, context_hash, execution_key } = yield* findRun(store, key)
  if (!eligible || !collection) {
    return yield* new EvidenceMissing({
      message: `The run ${key} cannot back a report. ${problems.join(" ")}`,
      hint: status === "running" ? "Collect it again later." : "Put that right, then run it under a new key.",
      details: { status, problems }
    })
  }
  const { started_at, finished_at, artifacts } = collection
  const [stdout, stderr, receipt] = [execution.stdout_path, execution.stderr_path, execution.receipt_path].map(
    (path) => collection.records[path]
  )
  return {
    version: 1,
    work_item: store.state.work,
    source_sha,
    command: commandLine(command),
    scope: Object.keys(sources),
    verified_at: finished_at,
    checks,
    reviewer,
    evidence_key,
    context_hash,
    execution: {
      ...{ id: execution.id, key: execution_key, session_id: execution.session_id, argv: command, exit_code: 0 },
      ...{ started_at, finished_at, sha256: { stdout, stderr, receipt } }
    },
    sources,
    artifacts
  }
})

export const prepareReport = Effect.fnUntraced(function* (store: Store, input: typeof Input.Review.Type) {
  const files = yield* Files
  yield* activeSession(store)
  yield* requireCapabilities("execution.managed", "completion.prepare")
  const content = yield* buildReport(store, input)
  const text = `${JSON.stringify(content, null, 2)}\n`
  // Named by its content, so that the same review gives the same report.
  const hash = sha256(text)
  const id = hash.slice(0, 16)
  const report = { id, path: `.awr/artifacts/workflow-${id}.json`, sha256: hash }
  const others = store.state.reports.filter((it) => it.id !== id)

  yield* files.overwrite(report.path, text)
  const preflight = request("work prepare-completion", {
    work: store.state.work,
    report: report.path,
    evidence_key: input.evidence_key,
    source_sha: content.source_sha,
    level: "locally_verified",
    checklist: store.state.checklist
  })
  const { evidence, completion, project_revision } = yield* Effect.tapError(callProgram(Preflight, preflight), () =>
    others.length === store.state.reports.length ? files.remove(report.path) : Effect.void
  )
  const reports = [...others, { ...report, run: input.key, evidence, completion }]
  yield* store.save({ reports, revision: project_revision })
  return { report, evidence, completion }
})

export const finishReport = Effect.fnUntraced(function* (store: Store, input: typeof Input.FinishReport.Type) {
  const report = store.state.reports.find(({ id }) => id === input.report_id)
  if (!report) {
    return yield* new NotFound({
      message: `The workflow ${store.name} has no report ${input.report_id}.`,
      hint: "Prepare one: awr workflow prepare-report --input REVIEW.json"
    })
  }
  const finish = { ...input, completion: report.completion }
  if (isCompleted(store)) return yield* finishWorkflow(store, finish)

  const requireUnchanged = Effect.gen(function* () {
    const run = yield* findRun(store, report.run)
    const problems = [...(yield* changesSinceRun(run)), ...(yield* describeChanges({ [report.path]: report.sha256 }))]
    if (problems.length === 0) return
    return yield* new SourceConflict({
      message: `The report no longer describes these files. ${problems.join(" ")}`,
      hint: "Run the command under a new key, and review that run.",
      details: { problems }
    })
  })

  yield* activeSession(store)
  yield* acknowledgedHash(store)
  yield* requireCapabilities("evidence.read_write", "completion.engineering")
  yield* requireUnchanged
  if (isRecorded(store, report.evidence)) return yield* finishWorkflow(store, finish)
  yield* submitEvidence(store, { evidence: report.evidence, expected_revision: input.expected_revision })
  yield* requireUnchanged
  return yield* finishWorkflow(store, { ...finish, expected_revision: undefined })
})
