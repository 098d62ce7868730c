import * as Effect from "effect/Effect"
import { relative, resolve, sep } from "node:path"
import { stripVTControlCharacters } from "node:util"
import { Journal } from "../../../services/Journal.ts"
import { Workspace } from "../../../services/Workspace.ts"
import {
  changedSince,
  isWithin,
  outputsOf,
  sourceSha,
  sourcesOf
} from "../../../services/domain/completion/source-binding.ts"
import { InvalidInput } from "../../../services/domain/errors.ts"
import { commandLine } from "../../../services/domain/journal/executions.ts"
import { criteriaOf } from "../../../services/domain/readiness/outline.ts"
import { withholdCredentials } from "../../../services/domain/secrets/screen.ts"
import { findExecution, registerExecution, superviseHere } from "../executions/lifecycle.ts"
import { executionView } from "../executions/observe.ts"
import type { CallerInput } from "../sessions/caller.ts"
import { callersWork } from "../sessions/lifecycle.ts"
import { commit } from "../writes/commit.ts"
import { filesInScope, hashFiles, keepBinding, knownOutputs } from "./sources.ts"

/** A pass needs only its summary; a failure needs enough to act on. */
const shown = { succeeded: { lines: 10, characters: 600 }, failed: { lines: 60, characters: 4000 } }

const endOf = (output: string, most: (typeof shown)["failed"]) =>
  withholdCredentials(stripVTControlCharacters(output))
    .trimEnd()
    .split(/\r\n|\r|\n/)
    .slice(-most.lines)
    .join("\n")
    .slice(-most.characters)
    .toWellFormed()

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

export const verifyWork = Effect.fnUntraced(function* (
  input: CallerInput & { readonly command: ReadonlyArray<string>; readonly sources?: ReadonlyArray<string> }
) {
  const { command } = input
  const scope = yield* scopeOf(input.sources)
  const before = yield* hashFiles(filesInScope(scope))
  const empty = input.sources && scope.find((place) => ![...before.keys()].some((path) => isWithin(path, [place])))
  if (empty) {
    return yield* new InvalidInput({
      message: `--source ${empty} holds no file of the project that is not ignored.`,
      hint: "Check the path. Ledgers and .awr/ never count."
    })
  }
  const sources = sourcesOf(before, yield* knownOutputs)
  const { work, execution } = yield* commit({ name: "verify", input }, () =>
    Effect.gen(function* () {
      const { session, work } = yield* callersWork(input)
      const intent = {
        key: yield* freshKey,
        purpose: commandLine(command),
        command,
        reference: null,
        verifies: { source_sha: sourceSha(sources), scope }
      }
      return { work, execution: yield* registerExecution({ ...intent, executor: "managed_local" }, session) }
    })
  )

  yield* (yield* Workspace).progress(`Running ${execution.purpose}…`)
  const bind = Effect.gen(function* () {
    const after = yield* hashFiles(filesInScope(scope))
    const binding = { sources, outputs: outputsOf(after, sources) }
    yield* keepBinding(execution, binding, scope)
    return changedSince(binding, after)
  })
  // What an interrupted run wrote is output too.
  const { receipt, tail } = yield* Effect.onInterrupt(superviseHere(execution), () => Effect.ignore(bind))
  const rewritten = yield* bind
  return {
    ok: receipt.exit_code === 0 && rewritten.length === 0,
    project_revision: yield* (yield* Journal).revision,
    execution: yield* executionView(yield* findExecution(execution.id)),
    output_tail: endOf(tail, receipt.exit_code === 0 ? shown.succeeded : shown.failed),
    source_count: sources.size,
    rewritten,
    criteria: criteriaOf(work),
    title_is_criterion: work.acceptance.length === 0
  }
})
