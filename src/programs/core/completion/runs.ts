// Which of a task's `verify` runs back its completion.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { Journal } from "../../../services/Journal.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { policyFor } from "../../../services/domain/completion/policy.ts"
import { isOutput, sourceSha, type Binding } from "../../../services/domain/completion/source-binding.ts"
import { EvidenceMissing, SourceConflict } from "../../../services/domain/errors.ts"
import { isSettled, outcomeWords, type Execution } from "../../../services/domain/journal/executions.ts"
import type { Session } from "../../../services/domain/journal/records.ts"
import type { VerifySettings } from "../../../services/domain/proof/settings.ts"
import type { Project } from "../../../services/domain/sources/manifest.ts"
import type { Work } from "../../../services/domain/sources/projection.ts"
import { shellWord, someOf } from "../../../services/domain/text/wording.ts"
import { byProductHint, changesSince, keptBinding, knownOutputs, type PresentFiles } from "./sources.ts"

export interface BoundRun {
  readonly run: Execution
  readonly source_sha: string
  readonly scope: ReadonlyArray<string>
  readonly binding: Binding
  readonly required: boolean
}

const mostOtherRuns = 10

/** A required command counts only if it ran from the root, on all the files. */
const isRunOf = (line: string) => (run: Execution) =>
  run.purpose === line && run.cwd === "." && run.verifies?.scope.join() === "."

const runsHere = Effect.fnUntraced(function* (work: Work, session: Session) {
  const { checkout } = yield* Workspace
  const runs = yield* (yield* Journal).list("execution", { work: work.external_key, branch: session.branch_id })
  return runs.filter((run) => run.verifies && run.checkout === checkout)
})

/** The run, provided that it was made on the files as they still are. */
const onPresentFiles = Effect.fnUntraced(function* (
  run: Execution,
  required: boolean,
  again: string,
  present: PresentFiles | undefined
) {
  const { source_sha = "", scope = [] } = run.verifies ?? {}
  const binding = yield* keptBinding(run)
  if (!binding || sourceSha(binding) !== source_sha) {
    return yield* new EvidenceMissing({
      message: "The record of the last run's sources is gone.",
      hint: `Run it again: ${again}`
    })
  }
  const isProduct = isOutput(new Map([...binding.outputs, ...(yield* knownOutputs)]))
  const changed = (yield* changesSince(binding, scope, present))
    .filter((change) => !isProduct(change) && !isOutput(binding.outputs)(change))
    .map(({ path }) => path)
  if (changed.length === 0) return { run, source_sha, scope, binding, required } satisfies BoundRun
  return yield* new SourceConflict({
    message: `Changed since the last run: ${someOf(changed)}.`,
    hint: `${byProductHint(changed)}Run it again: ${again}`,
    details: { changed }
  })
})

const requirePass = (run: Execution, name: string, again: string) =>
  run.status === "succeeded"
    ? Effect.void
    : new EvidenceMissing({
        message: `${name} ${run.status === "failed" ? outcomeWords(run) : "has no result"}.`,
        hint: `Make it pass: ${again}`
      })

/** Each of the project's commands must have passed on the files as they are. Any other run on them adds evidence. */
export const requiredRuns = Effect.fnUntraced(function* (
  { commands }: VerifySettings,
  work: Work,
  session: Session,
  present: PresentFiles | undefined
) {
  const runs = yield* runsHere(work, session)
  const again = "awr verify"
  const required = yield* Effect.forEach(commands, (line) =>
    Effect.gen(function* () {
      const run = runs.find(isRunOf(line))
      if (!run) {
        const message = `The project requires a check that has not run for this work: ${line}`
        return yield* new EvidenceMissing({
          message,
          hint: `Run the project's checks: ${again}`,
          details: { command: line }
        })
      }
      yield* requirePass(run, `The last run of ${line}`, again)
      return yield* onPresentFiles(run, true, again, present)
    })
  )
  const others = Arr.dedupeWith(
    runs.filter(({ purpose }) => !commands.includes(purpose)),
    (a, b) => a.purpose === b.purpose
  )
  const added = yield* Effect.forEach(others.filter(isSettled).slice(0, mostOtherRuns), (run) =>
    Effect.option(onPresentFiles(run, false, again, present))
  )
  return [...required, ...Arr.getSomes(added)]
})

/** Where the project requires nothing, the caller's last run must have passed on the files as they are. */
export const lastRun = Effect.fnUntraced(function* (
  project: Project,
  work: Work,
  session: Session,
  present: PresentFiles | undefined
) {
  const [run] = yield* runsHere(work, session)
  if (!run?.verifies) {
    const orConfirm =
      policyFor(project, work) instanceof EvidenceMissing ? "" : '. If there is nothing to run: awr done --confirm "…"'
    const hint = `Run your checks first: awr verify -- COMMAND${orConfirm}`
    return yield* new EvidenceMissing({ message: "Nothing has been verified for this work.", hint })
  }
  const { scope } = run.verifies
  const again = `awr verify ${scope.includes(".") ? "" : scope.map((place) => `--source ${shellWord(place)} `).join("")}-- ${run.purpose}`
  yield* requirePass(run, "The last run", again)
  return [yield* onPresentFiles(run, false, again, present)]
})
