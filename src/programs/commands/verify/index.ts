import * as Schema from "effect/Schema"
import { RunFailed, SourceConflict } from "../../../services/domain/errors.ts"
import { commandField, flag, optional, ownWorkFields, texts, writtenFields } from "../../../services/domain/fields.ts"
import { outcomeWords } from "../../../services/domain/journal/executions.ts"
import { Trial } from "../../../services/domain/proof/proof.ts"
import { Timeout } from "../../../services/domain/proof/settings.ts"
import { Texts } from "../../../services/domain/sources/facts.ts"
import { lines, next, numbered, section } from "../../../services/domain/text/layout.ts"
import { quotedOutput } from "../../../services/domain/text/output.ts"
import { clip, plural, shellWord, someOf } from "../../../services/domain/text/wording.ts"
import { byProductHint } from "../../core/completion/sources.ts"
import { verifyWork } from "../../core/completion/verify.ts"
import { ExecutionView } from "../../core/executions/observe.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { describeTrial } from "../../views/proofs.ts"

const Run = Schema.Struct({
  ok: Schema.Boolean,
  execution: ExecutionView,
  output_tail: Schema.String,
  source_count: Schema.Number,
  /** Sources that changed while the command ran. Such a run cannot back a completion. */
  rewritten: Texts
})

/** It opens with the first run that failed, or else the last. */
const Verified = Schema.Struct({
  ...writtenFields,
  ...Run.fields,
  runs: Schema.Array(Run),
  /** The caller's command passed, and the project's own have yet to. */
  required_checks_pending: Schema.Boolean,
  prove: Schema.NullOr(Trial),
  criteria: Texts,
  title_is_criterion: Schema.Boolean
})

const runLines = ({ execution, output_tail, source_count }: typeof Run.Type) => [
  output_tail !== "" && quotedOutput(output_tail),
  `${clip(execution.purpose)} ${outcomeWords(execution)}, on ${plural(source_count, "source file")}.`
]

const hintAfterFailure = ({ command: [program = "", ...words], error, stdout_path }: ExecutionView) => {
  if (error === "command not found" && words.length === 0 && /\s/.test(program)) {
    return `That is one word, and no shell reads it. Leave out the quotes, or use a shell: awr verify -- sh -c ${shellWord(program)}`
  }
  const advice = error?.startsWith("timed out") ? "If it needs longer, raise --timeout." : "Fix that and verify again."
  return `${advice} All its output: ${stdout_path} and stderr.log`
}

const verify = defineOperation({
  name: "verify",
  description: "Run the project's checks or a command, and record the result against the files as they are",
  cli: { positionals: ["command"], flags: { sources: "source" }, example: "awr verify -- npm test" },
  input: Schema.Struct({
    command: optional(
      commandField,
      "The command and its arguments, after --. No shell reads them (default: the project's checks)"
    ),
    sources: texts("A file or folder that the result rests on (default: all that is not ignored)"),
    timeout: optional(Timeout, "End a command that takes longer than this, such as 90s or 30m"),
    prove: flag("Also show, on a copy, that the tests fail without the work's other changes"),
    ...ownWorkFields
  }),
  output: Verified,
  handler: verifyWork,
  render: ({ ok, runs, prove, required_checks_pending, criteria, title_is_criterion }) =>
    lines(
      runs.flatMap(runLines),
      prove && describeTrial(prove),
      section(
        title_is_criterion ? "No criteria are stated, so the title is the one to check" : "Criteria",
        numbered(criteria)
      ),
      ok &&
        next(
          required_checks_pending
            ? "awr verify, since the project's own checks must pass too"
            : `check each, then awr done ${criteria.map((_, at) => `--check ${at + 1}="what you saw"`).join(" ")}`
        )
    ),
  failure: ({ ok, runs, execution, rewritten }) => {
    if (ok) return undefined
    if (execution.status !== "succeeded") {
      const name = runs.length > 1 ? clip(execution.purpose) : "The command"
      return new RunFailed({ message: `${name} ${outcomeWords(execution)}.`, hint: hintAfterFailure(execution) })
    }
    return new SourceConflict({
      message: `The run passed, but sources changed under it: ${someOf(rewritten)}.`,
      hint:
        byProductHint(rewritten).replace(/ $/, " Then verify again.") ||
        "If it only tidied them, or someone else did, verify again. If it writes them every time, have Git ignore them, or name the real sources with --source.",
      details: { rewritten }
    })
  }
})

export const operations = [verify]
