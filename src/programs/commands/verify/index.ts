import * as Schema from "effect/Schema"
import { RunFailed, SourceConflict } from "../../../services/domain/errors.ts"
import { callerFields, commandField, texts, writtenFields } from "../../../services/domain/fields.ts"
import { outcomeWords } from "../../../services/domain/journal/executions.ts"
import { Texts } from "../../../services/domain/sources/facts.ts"
import { lines, next, numbered, section } from "../../../services/domain/text/layout.ts"
import { clip, plural, someOf } from "../../../services/domain/text/wording.ts"
import { verifyWork } from "../../core/completion/verify.ts"
import { ExecutionView } from "../../core/executions/observe.ts"
import { defineOperation } from "../../runtime/operation.ts"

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
  handler: verifyWork,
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
