// `show` and `inspect` read the journal alone: they refresh nothing, restart nothing and write nothing.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { quotedOutput } from "../../../services/domain/text/output.ts"
import { Journal, OnlyReadsJournal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { limit, required, text, Words, writtenFields } from "../../../services/domain/fields.ts"
import { outcomeWords } from "../../../services/domain/journal/executions.ts"
import { shortKey } from "../../../services/domain/sources/projection.ts"
import { lines, next, section, table } from "../../../services/domain/text/layout.ts"
import { clip, shellWord } from "../../../services/domain/text/wording.ts"
import { findExecution } from "../../core/executions/lifecycle.ts"
import { executionView, ExecutionView, observeExecution, outputTail } from "../../core/executions/observe.ts"
import { findWorkKey } from "../../core/project/lookup.ts"
import { takeSnapshot } from "../../core/project/snapshot.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { executionLines, ObservedExecution, renderObserved } from "../../views/executions.ts"
import { executionAbandon, executionRegister, executionRun } from "./run.ts"

const usualLimit = 20
const shownOutput = { lines: 40, characters: 3000 }
const Named = Schema.Struct({ id: required(Words, "Its key or ID") })
const inProject = Effect.flatMap(SourceIndex, ({ project }) => project)

const list = defineOperation({
  name: "execution list",
  description: "List executions as they were last recorded, newest first",
  cli: { example: "awr execution list --work CART-2" },
  input: Schema.Struct({ work: text("Only this work's"), limit: limit(1000, usualLimit) }),
  output: Schema.Struct({ ...writtenFields, executions: Schema.Array(ExecutionView), total: Schema.Number }),
  handler: Effect.fnUntraced(function* (input) {
    const { revision } = yield* takeSnapshot()
    const journal = yield* Journal
    const work = input.work ? yield* findWorkKey(input.work) : undefined
    const executions = yield* Effect.forEach(
      yield* journal.list("execution", { work, limit: input.limit ?? usualLimit }),
      executionView
    )
    return { ok: true, project_revision: revision, executions, total: yield* journal.count("execution", { work }) }
  }),
  render: ({ executions, total }) =>
    lines(
      `${executions.length} of ${total} executions, as last recorded`,
      table(executions.map((it) => [it.key, outcomeWords(it), it.work && shortKey(it.work), clip(it.purpose, 60)])),
      next("awr execution inspect KEY")
    )
})

const show = defineOperation({
  name: "execution show",
  description: "Show what is recorded of an execution, and the end of its output",
  cli: { positionals: ["id"], example: "awr execution show build-1" },
  input: Named,
  output: Schema.Struct({
    ...writtenFields,
    execution: ExecutionView,
    /** Screened for secrets. Empty where the logs are gone, or on another machine. */
    output_tail: Schema.String
  }),
  handler: Effect.fnUntraced(function* ({ id }) {
    yield* inProject
    const execution = yield* findExecution(id)
    return {
      ok: true,
      execution: yield* executionView(execution),
      output_tail: yield* outputTail(execution, shownOutput),
      project_revision: yield* (yield* Journal).revision
    }
  }),
  render: ({ execution, output_tail }) =>
    lines(
      executionLines(execution),
      section("The end of its output", output_tail === "" ? [] : [quotedOutput(output_tail)]),
      next(`awr execution inspect ${shellWord(execution.key)}`)
    )
})

const inspect = defineOperation({
  name: "execution inspect",
  description: "Find out whether an execution is running, succeeded, failed or unknown",
  cli: { positionals: ["id"], example: "awr execution inspect build-1" },
  input: Named,
  output: ObservedExecution,
  handler: ({ id }) => Effect.provideService(Effect.zipRight(inProject, observeExecution(id)), OnlyReadsJournal, true),
  render: renderObserved
})

export const operations = [executionRun, executionRegister, list, show, inspect, executionAbandon]
