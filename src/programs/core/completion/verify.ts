import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { relative, resolve, sep } from "node:path"
import { notify } from "../../../services/Call.ts"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { mayBeOutput } from "../../../services/domain/completion/by-products.ts"
import { isWithin, sourceSha } from "../../../services/domain/completion/source-binding.ts"
import { InvalidInput } from "../../../services/domain/errors.ts"
import { commandLine, type Execution } from "../../../services/domain/journal/executions.ts"
import type { PathChange } from "../../../services/domain/proof/capture.ts"
import type { Trial } from "../../../services/domain/proof/proof.ts"
import { millisecondsOf, throughShell, type VerifySettings } from "../../../services/domain/proof/settings.ts"
import { criteriaOf } from "../../../services/domain/readiness/outline.ts"
import { endOf, quotedOutput } from "../../../services/domain/text/output.ts"
import { findExecution, recordRewritten, registerExecution, superviseHere } from "../executions/lifecycle.ts"
import { executionView } from "../executions/observe.ts"
import { noteFolder } from "../sessions/ambient.ts"
import { callersWork } from "../sessions/lifecycle.ts"
import type { OwnWorkInput } from "../sessions/subagents.ts"
import { commit } from "../writes/commit.ts"
import { requiredRuns } from "./runs.ts"
import {
  bindSources,
  changesSince,
  keepBinding,
  keepOutputs,
  knownOutputs,
  presentFiles,
  type PresentFiles
} from "./sources.ts"

/** A pass needs only its summary; a failure needs enough to act on. */
const shown = { succeeded: { lines: 10, characters: 600 }, failed: { lines: 60, characters: 4000 } }

const scopeOf = (paths: ReadonlyArray<string> = []) =>
  Effect.map(Workspace, ({ root, cwd }) => {
    const from = cwd === root || cwd.startsWith(root + sep) ? cwd : root
    return paths.length === 0
      ? ["."]
      : paths.map((path) => relative(root, resolve(from, path)).replaceAll(sep, "/") || ".")
  })

const freshKey = Effect.gen(function* () {
  const journal = yield* Journal
  let number = (yield* journal.count("execution")) + 1
  while ((yield* journal.count("execution", { key: `verify-${number}` })) > 0) number += 1
  return `verify-${number}`
})

interface VerifyRequest extends OwnWorkInput {
  readonly command?: ReadonlyArray<string>
  readonly sources?: ReadonlyArray<string>
  readonly timeout?: string
  readonly prove?: boolean
}

type Check = Pick<Execution, "purpose" | "command"> & { readonly cwd?: string }

/** The project's commands, or the caller's. One of the project's that the caller spells out is run as the project's. */
const checksFor = Effect.fnUntraced(function* (
  { command, sources }: VerifyRequest,
  settings: VerifySettings | undefined
) {
  const { root, cwd } = yield* Workspace
  const required = (purpose: string): Check => ({ purpose, command: throughShell(purpose), cwd: "." })
  if (command?.length) {
    const line = settings?.commands.find(
      (it) => it === commandLine(command) || (command.length === 1 && it === command[0])
    )
    return Arr.of<Check>(
      line !== undefined && !cwd.startsWith(root + sep) ? required(line) : { purpose: commandLine(command), command }
    )
  }
  const checks = settings?.commands.map(required) ?? []
  if (Arr.isNonEmptyArray(checks) && !sources) return checks
  return yield* new InvalidInput(
    settings
      ? {
          message: "The project's checks rest on all its files.",
          hint: "Leave out --source, or name a command after --."
        }
      : {
          message: "COMMAND is missing, and the project names no checks of its own.",
          hint: "For example: awr verify -- npm test\nIts owner can require them for all work: awr init --verify COMMAND --accept"
        }
  )
})

const runCheck = Effect.fnUntraced(function* (
  check: Check,
  input: VerifyRequest,
  before: PresentFiles,
  timeoutMs: number | undefined
) {
  const scope = yield* scopeOf(input.sources)
  const { binding: bound, paths } = yield* bindSources(before, scope)
  const empty = input.sources && scope.find((place) => !paths.some((path) => isWithin(path, [place])))
  if (empty) {
    return yield* new InvalidInput({
      message: `--source ${empty} holds no file of the project that is not ignored.`,
      hint: "Check the path. Ledgers and .awr/ never count."
    })
  }
  const { work, session, execution } = yield* commit({ name: "verify", input }, () =>
    Effect.gen(function* () {
      const { session, work } = yield* callersWork(input)
      yield* noteFolder(session.caller)
      const intent = {
        ...check,
        key: yield* freshKey,
        reference: null,
        verifies: { source_sha: sourceSha(bound), scope }
      }
      return { work, session, execution: yield* registerExecution({ ...intent, executor: "managed_local" }, session) }
    })
  )
  yield* (yield* Workspace).progress(`Running ${execution.purpose}…`)

  const bind = Effect.gen(function* () {
    const after = yield* presentFiles(scope)
    const known = yield* knownOutputs
    const changes = yield* changesSince(bound, scope, after)
    const isProduct = ({ path, before }: PathChange) => before === null && (known.has(path) || mayBeOutput(path))
    const outputs = new Map(changes.filter(isProduct).map(({ path, after }) => [path, after ?? ""]))
    const binding = { ...bound, outputs }
    yield* keepOutputs(outputs, scope)
    yield* keepBinding(execution, binding)
    return { after, binding, rewritten: changes.filter((change) => !isProduct(change)).map(({ path }) => path) }
  })
  let soFar = ""
  const stopped = Effect.suspend(() =>
    notify(`${execution.purpose} was stopped. Its output so far:\n${quotedOutput(endOf(soFar, shown.failed))}`)
  )
  const { receipt, tail } = yield* Effect.onInterrupt(
    superviseHere(execution, { timeoutMs, onEnd: (output) => void (soFar = output) }),
    // What an interrupted run wrote is output too.
    () => Effect.zipRight(stopped, Effect.ignore(bind))
  )
  const { rewritten, ...state } = yield* bind
  if (rewritten.length > 0) yield* recordRewritten(execution.id, rewritten)
  const result = {
    ok: receipt.exit_code === 0 && rewritten.length === 0,
    execution: yield* executionView(yield* findExecution(execution.id)),
    output_tail: endOf(tail, receipt.exit_code === 0 ? shown.succeeded : shown.failed),
    source_count: paths.length,
    rewritten
  }
  return { ...state, work, session, execution, result }
})

export const verifyWork = Effect.fnUntraced(function* (input: VerifyRequest) {
  const project = yield* (yield* SourceIndex).project
  const settings = project.verify
  const [first, ...rest] = yield* checksFor(input, settings)
  const timeoutMs = millisecondsOf(input.timeout ?? settings?.timeout)

  let last = yield* runCheck(first, input, yield* presentFiles(yield* scopeOf(input.sources)), timeoutMs)
  const results = [last.result]
  for (const check of rest) {
    last = yield* runCheck(check, input, last.after, timeoutMs)
    results.push(last.result)
  }
  const { work, session, execution, binding, after } = last
  const decisive = results.find(({ ok }) => !ok) ?? last.result
  const isComplete =
    decisive.ok &&
    (!settings || !input.command?.length || (yield* Effect.isSuccess(requiredRuns(settings, work, session, after))))

  let prove: Trial | null = null
  if (decisive.ok && (input.prove || (settings?.prove && isComplete))) {
    const { tryWithoutChange } = yield* Effect.promise(() => import("../proof/trial.ts"))
    const { root, cwd } = yield* Workspace
    const own = {
      line: execution.purpose,
      argv: execution.command,
      cwd: cwd.startsWith(root + sep) ? execution.cwd : "."
    }
    const commands = settings?.commands.map((line) => ({ line, argv: throughShell(line), cwd: "." })) ?? [own]
    prove = yield* tryWithoutChange({ project, work, present: after, commands, timeoutMs })
    yield* keepBinding(execution, { ...binding, prove })
  }
  return {
    ...decisive,
    project_revision: yield* (yield* Journal).revision,
    runs: results,
    required_checks_pending: decisive.ok && !isComplete,
    prove,
    criteria: criteriaOf(work),
    title_is_criterion: work.acceptance.length === 0
  }
})
