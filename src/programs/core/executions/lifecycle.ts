// An execution's way through the journal: intent first, then one start at most, then its result.
import * as Effect from "effect/Effect"
import * as Struct from "effect/Struct"
import { randomBytes } from "node:crypto"
import { isAbsolute, relative } from "node:path"
import { DefersMirror, Journal } from "../../../services/Journal.ts"
import { Supervisor } from "../../../services/Supervisor.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { InvalidTransition, MutationConflict, NotFound } from "../../../services/domain/errors.ts"
import { hashOf } from "../../../services/domain/hash.ts"
import { ExecutionId, type OnBranch, type WorkKey } from "../../../services/domain/ids.ts"
import {
  commandLine,
  endingOf,
  isSettled,
  outcomeWords,
  type Execution
} from "../../../services/domain/journal/executions.ts"
import { put, type Session } from "../../../services/domain/journal/records.ts"
import { shellWord } from "../../../services/domain/text/wording.ts"
import { findRecord } from "../project/lookup.ts"

export const recordExecution = (execution: Execution) =>
  Effect.flatMap(Journal, (journal) =>
    journal.record({
      work: execution.work,
      session_id: execution.session_id,
      branch_id: execution.branch_id,
      event_type: `execution.${execution.abandoned ? "abandoned" : execution.status}`,
      summary:
        `${execution.key} ${outcomeWords(execution)}: ${execution.reference ?? commandLine(execution.command)}`.slice(
          0,
          1000
        ),
      payload: { execution_id: execution.id },
      puts: [put("execution", execution)]
    })
  ).pipe(Effect.as(execution))

/** By key or by ID. */
export const findExecution = Effect.fnUntraced(function* (name: string) {
  const journal = yield* Journal
  const [found] = [
    ...(yield* journal.list("execution", { key: name })),
    ...(yield* journal.list("execution", { ids: [name] }))
  ]
  return (
    found ?? (yield* new NotFound({ message: `There is no execution ${name}.`, hint: "See them: awr execution list" }))
  )
})

export type ExecutionIntent = Pick<Execution, "key" | "executor" | "purpose" | "command" | "reference" | "verifies"> &
  Partial<Pick<Execution, "cwd">>

const intentOf = (it: ExecutionIntent & Pick<Execution, "work" | "branch_id">) =>
  hashOf([it.executor, it.purpose, it.command, it.reference, it.work, it.branch_id])

/** The execution that this key already names. One key is one intent, for ever and for every session. */
export const earlierUse = Effect.fnUntraced(function* (intent: ExecutionIntent, { work, branch_id }: Session) {
  const [earlier] = yield* (yield* Journal).list("execution", { key: intent.key })
  if (!earlier || intentOf(earlier) === intentOf({ ...intent, work, branch_id })) return earlier
  return yield* new MutationConflict({
    message: `The key ${intent.key} already names another command, purpose or work. Nothing was run.`,
    hint: `Use a new key, or see that one: awr execution show ${shellWord(intent.key)}`
  })
})

/** Call it in a transaction, after `earlierUse` has found nothing. */
export const registerExecution = Effect.fnUntraced(function* (intent: ExecutionIntent, session: Session) {
  const journal = yield* Journal
  const { root, cwd, checkout, machine, clone } = yield* Workspace
  const below = relative(root, cwd)
  return yield* recordExecution({
    ...intent,
    id: ExecutionId.make(yield* journal.newId),
    work: session.work,
    session_id: session.id,
    branch_id: session.branch_id,
    checkout,
    ...(clone !== null && { machine }),
    root,
    cwd: intent.cwd ?? (below === "" || below.split(/[\\/]/)[0] === ".." || isAbsolute(below) ? "." : below),
    nonce: randomBytes(16).toString("hex"),
    status: "registered",
    processes: null,
    exit_code: null,
    signal: null,
    error: null,
    started_at: null,
    finished_at: null,
    logs_truncated: false,
    created_at: yield* journal.now
  })
})

/** A supervisor that speaks after all overrules whoever gave up on it. */
const advance = (id: string, from: (now: Execution) => boolean, change: Partial<Execution>) =>
  Effect.flatMap(Journal, (journal) =>
    journal.transact(
      Effect.flatMap(findRecord("execution", id, "execution list"), (now) =>
        from(now) ? recordExecution({ ...Struct.omit(now, "abandoned"), ...change }) : Effect.succeed(undefined)
      )
    )
  )

const recordEnding = (id: string, ending: Parameters<typeof endingOf>[0]) =>
  advance(id, (now) => !isSettled(now), endingOf(ending))

const mostRewritten = 20

export const recordRewritten = (id: string, paths: ReadonlyArray<string>) =>
  advance(id, ({ status }) => status === "succeeded", { rewritten: paths.slice(0, mostRewritten) })

/** Runs a registered execution under this process. Only one process can ever move it on from `registered`. */
export const superviseHere = Effect.fnUntraced(function* (
  execution: Execution,
  options: { readonly timeoutMs?: number | undefined; readonly onEnd?: (output: string) => void } = {}
) {
  const { id } = execution
  const taken = () =>
    new InvalidTransition({
      message: `${execution.key} was already started, or abandoned.`,
      hint: "It is never started twice."
    })
  return yield* (yield* Supervisor).run(execution, {
    starting: (processes) =>
      Effect.filterOrFail(
        advance(id, (now) => now.status === "registered" && !now.abandoned, { status: "starting", processes }),
        Boolean,
        taken
      ),
    // The command is under way by now, so a journal that cannot be told must not stop the watch over it.
    running: (processes) =>
      Effect.ignore(
        Effect.flatMap(
          Effect.flatMap(Journal, ({ now }) => now),
          (started_at) => advance(id, (now) => !isSettled(now), { status: "running", processes, started_at })
        ).pipe(
          // A write to the mirror makes files come and go in .git, and node --test fails if one goes while it looks for tests.
          Effect.provideService(DefersMirror, execution.verifies !== null)
        )
      ),
    ended: (receipt, tail) =>
      Effect.zipRight(
        Effect.sync(() => options.onEnd?.(tail)),
        recordEnding(id, receipt)
      ),
    timeoutMs: options.timeoutMs
  })
})

/** Observes the work's unsettled executions, and journals the results that only a receipt has kept. */
export const settleExecutions = Effect.fnUntraced(function* (work: WorkKey, branch: OnBranch) {
  const unsettled = yield* (yield* Journal).list("execution", { work, branch, open: true })
  const observations = yield* (yield* Supervisor).inspect(unsettled.toReversed())
  for (const observation of observations.filter(isSettled)) yield* recordEnding(observation.execution_id, observation)
  return observations
})
