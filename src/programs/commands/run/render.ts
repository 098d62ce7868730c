import { commandLine } from "../../../services/domain/journal/executions.ts"
import { shortKey } from "../../../services/domain/sources/projection.ts"
import { details, lines, next, section, table } from "../../../services/domain/text/layout.ts"
import { quotedOutput } from "../../../services/domain/text/output.ts"
import { clip, plural, shellWord } from "../../../services/domain/text/wording.ts"
import { keyWord } from "../../core/project/lookup.ts"
import { headline, RunOutcome, RunPreview, type Taken } from "../../run/outcome.ts"

const shown = 15

const firstOf = <Row>(
  rows: ReadonlyArray<Row>,
  render: (rows: ReadonlyArray<Row>) => ReadonlyArray<string>,
  most = shown
) => [
  ...render(rows.slice(0, most)),
  ...(rows.length > most ? [`  … and ${rows.length - most} more; --json has all`] : [])
]

const taskRows = (tasks: RunOutcome["skipped"], most?: number) =>
  firstOf(
    tasks,
    (rows) => table(rows.map(({ external_key, title }) => [shortKey(external_key), clip(title, 60)])),
    most
  )

const skippedLines = ({ skipped }: Pick<RunOutcome, "skipped">) =>
  section("Skipped, because they are not committed", taskRows(skipped))

export const dryRunText = (preview: typeof RunPreview.Type): string =>
  lines(
    `A run would take ${plural(preview.order.length, "task")}${preview.order.length > 0 ? ", in this order:" : "."}`,
    taskRows(preview.order, 60),
    skippedLines(preview),
    "",
    details({
      Agent: [
        ...Object.entries(preview.env).map(([name, value]) => `${name}=${shellWord(value)}`),
        commandLine(preview.command)
      ].join(" "),
      Prepare: preview.prepare,
      Checks: preview.checks.join("; "),
      "Lands on": preview.into,
      Worktrees: preview.worktrees
    }),
    "",
    preview.warning,
    next("the same command without --dry-run")
  )

const unlanded = (tasks: ReadonlyArray<Taken>, advice: (task: Taken) => string) =>
  firstOf(
    tasks,
    (rows) =>
      rows.flatMap((task) => {
        const [cause = "", ...output] = task.reason?.split("\n") ?? []
        const last = output.findLast((line) => line.trim() !== "")
        return [
          `  ${shortKey(task.external_key)}  ${clip(task.title, 60)}`,
          ...[clip(cause, 300), ...(last ? [quotedOutput(clip(last, 160))] : []), advice(task)].map(
            (line) => `    ${line}`
          )
        ]
      }),
    6
  )

const spending = ({ tokens, cost_usd }: RunOutcome) =>
  tokens !== null &&
  `${plural(tokens, "token")}${cost_usd === null ? "" : `, $${cost_usd.toFixed(2)}`}, as the host reports them.`

const stops = { max: "It stopped at --max.", signal: "It was stopped. Run again to go on." }

export const outcomeText = (outcome: RunOutcome): string => {
  const { landed, waiting, stuck, parked, state, stopped_by, merge_command } = outcome
  const key = ({ external_key }: Taken) => keyWord(external_key)
  const isIdle = [landed, waiting, stuck, parked].every(({ length }) => length === 0)
  return lines(
    isIdle
      ? state === "nothing_left"
        ? "There is no open work for this run."
        : "No task is free: the open ones are held, waiting or blocked."
      : `\n${headline(outcome)}`,
    (stopped_by === "max" || stopped_by === "signal") && stops[stopped_by],
    spending(outcome),
    section(
      "Landed",
      firstOf(landed, (rows) =>
        table(
          rows.map((task) => [
            shortKey(task.external_key),
            clip(task.title, 60),
            task.concerns.length > 0 ? `concerns: ${task.concerns.join(", ")}` : null
          ])
        )
      )
    ),
    section(
      "Waiting for you",
      unlanded(waiting, (task) =>
        task.reason?.startsWith("It asks") ? `awr answer ${key(task)} TEXT` : `awr review ${key(task)}`
      )
    ),
    section(
      "Stuck",
      unlanded(stuck, (task) => `Log: ${task.log}\n    To have it tried again: awr work unblock ${key(task)}`)
    ),
    section(
      "Parked",
      unlanded(parked, ({ log }) => `Log: ${log}`)
    ),
    skippedLines(outcome),
    next(merge_command ?? "awr status")
  )
}
