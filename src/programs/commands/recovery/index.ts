import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Journal, OnlyReadsJournal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Supervisor } from "../../../services/Supervisor.ts"
import { callerFields, writtenFields } from "../../../services/domain/fields.ts"
import { Observation } from "../../../services/domain/journal/executions.ts"
import { lines, next, section } from "../../../services/domain/text/layout.ts"
import { executionView, ExecutionView, observationTable } from "../../core/executions/observe.ts"
import { keyWord } from "../../core/project/lookup.ts"
import { latestSession } from "../../core/sessions/caller.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { factLines, sessionFacts, SessionFacts } from "../../views/sessions.ts"

const inspect = defineOperation({
  name: "recovery inspect",
  description: "Show where a session stopped and what became of its executions; changes nothing",
  cli: { example: "awr recovery inspect --agent backend" },
  input: Schema.Struct(callerFields),
  output: Schema.Struct({
    ...writtenFields,
    read_only: Schema.Literal(true),
    ...SessionFacts.fields,
    executions: Schema.Array(ExecutionView),
    observations: Schema.Array(Observation)
  }),
  handler: Effect.fnUntraced(
    function* (input) {
      yield* (yield* SourceIndex).project
      const journal = yield* Journal
      const session = yield* latestSession(input)
      const executions = yield* journal.list(
        "execution",
        session.work ? { work: session.work, branch: session.branch_id } : { session: session.id }
      )
      return {
        ok: true,
        read_only: true as const,
        project_revision: yield* journal.revision,
        ...(yield* sessionFacts(session)),
        executions: yield* Effect.forEach(executions, executionView),
        observations: yield* (yield* Supervisor).inspect(executions)
      }
    },
    Effect.provideService(OnlyReadsJournal, true)
  ),
  render: (output) =>
    lines(
      factLines(output),
      section("Executions, observed just now", observationTable(output.observations)),
      next(`awr start ${output.session.work ? keyWord(output.session.work) : ""}`)
    )
})

export const operations = [inspect]
