import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { relative, resolve, sep } from "node:path"
import { stripVTControlCharacters } from "node:util"
import {
  changedSince,
  isWithin,
  outputsOf,
  sourceSha,
  sourcesOf
} from "../../../services/domain/completion/source-binding.ts"
import { InvalidInput, RunFailed, SourceConflict } from "../../../services/domain/errors.ts"
import { commandLine, outcomeWords } from "../../../services/domain/executions.ts"
import { Texts } from "../../../services/domain/facts.ts"
import { criteriaOf } from "../../../services/domain/outline.ts"
import { withholdCredentials } from "../../../services/domain/secrets/screen.ts"
import { clip, plural, someOf } from "../../../services/domain/wording.ts"
import { Journal } from "../../../services/Journal.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { commit } from "../commit.ts"
import { findExecution, register, superviseHere } from "../execution/lifecycle.ts"
import { ExecutionView, viewOf } from "../execution/view.ts"
import { callerFields, commandField, texts, writtenFields } from "../fields.ts"
import { defineOperation } from "../operation.ts"
import { lines, next, numbered, section } from "../text.ts"
import { callersWork } from "./held-work.ts"
import { keepBinding, knownOutputs, treeOf } from "./verified-sources.ts"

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

const Verified = Schema.Struct({
  ...writtenFields,
  execution: ExecutionView,
  output_tail: Schema.String,
  source_count: Schema.Number,
  /** Sources that changed while the command ran. Such a run cannot back a completion. */
  rewritten: Texts,
  criteria: Texts,
  title_is_criterion: Schema.Boolean
})

const verify = defineOperation({
  name: "verify",
  description: "Run your checks, and record the result against the files as they are",
  cli: { positionals: ["command"], flags: { sources: "source" }, example: "awr verify -- npm test" },
  input: Schema.Struct({
    command: commandField,
    sources: texts("A file or folder that the result rests on (default: all that is not ignored)"),
    ...callerFields
  }),
  output: Verified,
  handler: Effect.fnUntraced(function* (input) {
    const { command } = input
    const scope = yield* scopeOf(input.sources)
    const before = yield* treeOf(scope)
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
        return { work, execution: yield* register({ ...intent, executor: "managed_local" }, session) }
      })
    )

    yield* (yield* Workspace).progress(`Running ${execution.purpose}…`)
    const bind = Effect.gen(function* () {
      const after = yield* treeOf(scope)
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
      execution: yield* viewOf(yield* findExecution(execution.id)),
      output_tail: endOf(tail, receipt.exit_code === 0 ? shown.succeeded : shown.failed),
      source_count: sources.size,
      rewritten,
      criteria: criteriaOf(work),
      title_is_criterion: work.acceptance.length === 0
    }
  }),
  render: ({ ok, execution, output_tail, source_count, criteria, title_is_criterion }) =>
    lines(
      output_tail !== "" && output_tail.replace(/^/gm, "| "),
      `${clip(execution.purpose)} ${outcomeWords(execution)}, on ${plural(source_count, "source file")}.`,
      section(
        title_is_criterion ? "No criteria are stated, so the title is the one to check" : "Criteria",
        numbered(criteria)
      ),
      ok && next(`check each, then awr done ${criteria.map((_, at) => `--check ${at + 1}="what you saw"`).join(" ")}`)
    ),
  failure: ({ ok, execution, rewritten }) => {
    if (ok) return undefined
    if (execution.status !== "succeeded") {
      return new RunFailed({
        message: `The command ${outcomeWords(execution)}.`,
        hint: `Fix that and verify again. All its output: ${execution.stdout_path} and stderr.log`
      })
    }
    return new SourceConflict({
      message: `The run passed, but sources changed under it: ${someOf(rewritten)}.`,
      hint: "If it only tidied them, verify again. If it writes them every time, have Git ignore them, or name the real sources with --source.",
      details: { rewritten }
    })
  }
})

export const operations = [verify]
