// A report for a terminal.
import { describeLanding } from "../../../services/domain/proof/proof.ts"
import { ReportNeed, TaskReport, WorkReport } from "../../../services/domain/report/report.ts"
import { keyAndTitle, shortKey } from "../../../services/domain/sources/projection.ts"
import { details, lines, next, numbered, section, table } from "../../../services/domain/text/layout.ts"
import { quotedOutput } from "../../../services/domain/text/output.ts"
import { lengthOfTime, localTime } from "../../../services/domain/text/time.ts"
import { clip, plural, shellWord, someOf } from "../../../services/domain/text/wording.ts"
import { keyWord } from "../../core/project/lookup.ts"
import { type QueryResult, sourceNotes } from "../../core/project/snapshot.ts"
import { concernLines, describeCommands, describeReview, describeTrial, sharingNote } from "../../views/proofs.ts"
import { basisRemark, costWords, lineCounts, outcomeName, sizeWords } from "./words.ts"

const most = { needs: 8, errors: 3, files: 10 }

const keysOf = (keys: ReadonlyArray<string>) =>
  someOf(
    keys.map((key) => clip(shortKey(key), 40)),
    4
  )

export const needWords = ({ kind, work, text }: ReportNeed) =>
  `${keysOf(work)}${kind === "unmerged" ? ":" : ""} ${clip(text, 160)}`.trim()

const needLines = ({ needs, need_total }: WorkReport) => {
  // The merge comes last, and must not be what is cut.
  const shown = needs.filter(({ kind }, at) => at < most.needs || (kind === "unmerged" && needs[at - 1]?.kind !== kind))
  return section("Needs you", [
    ...shown.flatMap((need) => table([[needWords(need)], [`→ ${need.command}`]])),
    ...(need_total > shown.length ? [`  … and ${need_total - shown.length} more; --json has them`] : [])
  ])
}

export const placeOfWork = ({ landing, integrated, outcome }: TaskReport, branch: string | null) => {
  if (landing?.state === "landed") return landing.uncommitted_in ? "uncommitted" : (branch ?? "here")
  if (integrated && outcome === "unmerged") return integrated.branch
  return landing?.state === "unmerged" ? (landing.uncommitted_in ?? landing.branch) : null
}

export const checkWords = (task: TaskReport) => {
  const failed = task.checks.filter(({ passed }) => !passed).length
  const checks = task.checks.length > 0 && (failed > 0 ? `${failed} failed` : `${task.checks.length} passed`)
  return [basisRemark(task) ?? checks, ...task.concerns.map(({ kind }) => kind)].filter(Boolean).join(", ")
}

const taskTable = ({ tasks, branch }: WorkReport) => {
  const rows = tasks.map((task) => [
    clip(keyAndTitle(task, " "), 36),
    outcomeName(task.outcome),
    task.agents.length > 1
      ? `${clip(task.agents.at(-1) ?? "", 16)} +${task.agents.length - 1}`
      : clip(task.agents[0] ?? "", 20),
    task.attempts,
    task.duration_ms === null ? null : lengthOfTime(task.duration_ms),
    clip(placeOfWork(task, branch) ?? "", 24),
    task.change && sizeWords(task.change),
    checkWords(task)
  ])
  const headings = ["Task", "Outcome", "Agent", "Attempts", "Time", "Where", "Change", "Checks"]
  return rows.length === 0
    ? []
    : ["", ...table([headings.map((name, at) => (rows.some((row) => row[at]) ? name : "")), ...rows])]
}

const errorLines = ({ external_key, last_error }: TaskReport, outputLines: number) =>
  last_error === null
    ? []
    : section(`Last error of ${shortKey(external_key)}: ${clip(last_error.text, 200)}`, [
        ...(last_error.output_tail === ""
          ? []
          : last_error.output_tail
              .split("\n")
              .slice(-outputLines)
              .map((line) => quotedOutput(line.slice(0, 160)))),
        `More: ${last_error.log}`
      ])

export const headline = (report: WorkReport, agent: string | undefined) => {
  const { since, range, task_total, outcomes, agents } = report
  const scope = range ? `Since ${range.base} (${range.merge_base.slice(0, 8)})` : `Since ${localTime(since ?? 0)}`
  const by = agent === undefined ? "" : ` by ${agent}`
  if (task_total === 0) {
    const others = agents.length > 0 ? ` Work was done by ${someOf(agents)}.` : ""
    return `${scope}: no task was ${range ? "finished" : "worked on"}${by}.${others}`
  }
  const tally = outcomes.map(({ outcome, count }) => `${count} ${outcomeName(outcome)}`).join(", ")
  const extras = [costWords(report), range && sizeWords(range.change)].filter(Boolean).map((words) => ` ${words}.`)
  return `${scope}: ${plural(task_total, "task")}${by} (${tally}).${extras.join("")}`
}

export const overviewText = (report: WorkReport & QueryResult, agent: string | undefined) => {
  const { tasks, task_total, needs, range } = report
  const [first] = tasks
  const following = range
    ? `awr report --base ${shellWord(range.base)} --format markdown`
    : first
      ? `awr report ${keyWord(first.external_key)}`
      : "awr status"
  return lines(
    headline(report, agent),
    needLines(report),
    taskTable(report),
    task_total > tasks.length && `  … and ${task_total - tasks.length} more: add --limit ${Math.min(task_total, 1000)}`,
    range && range.other_files.length > 0 && `\nChanged outside these tasks: ${someOf(range.other_files)}`,
    tasks
      .filter(({ last_error, outcome }) => last_error && outcome !== "working")
      .slice(0, most.errors)
      .flatMap((task) => errorLines(task, 3)),
    sourceNotes(report),
    next(needs[0]?.command ?? following)
  )
}

export const storyText = (report: WorkReport & QueryResult, task: TaskReport) => {
  const { steps = [], step_total = 0 } = report.story ?? {}
  const { change, landing, integrated } = task
  const key = keyWord(task.external_key)
  const files = change?.files.slice(0, most.files) ?? []
  return lines(
    keyAndTitle(task, ": ", 200),
    details({
      Outcome: [outcomeName(task.outcome), basisRemark(task)].filter(Boolean).join(", "),
      By: someOf(task.agents),
      Effort: task.attempts !== null && `${plural(task.attempts, "attempt")}, ${lengthOfTime(task.duration_ms ?? 0)}`,
      Cost: costWords(task),
      Run:
        integrated &&
        `landed it on ${integrated.branch}${integrated.commit ? ` at ${integrated.commit.slice(0, 8)}` : ""}`,
      Landing:
        landing &&
        landing.state !== "unknown" &&
        !(integrated && landing.state === "unmerged") &&
        `it ${describeLanding(landing)}`,
      Checks: describeCommands({ commands: task.checks }),
      Trial: task.prove && describeTrial(task.prove),
      Shared: sharingNote(task),
      Review: task.review && clip(describeReview(task.review), 300)
    }),
    needLines(report),
    section("What happened", [
      ...(step_total > steps.length
        ? [`  … ${plural(step_total - steps.length, "earlier step")}: awr work history ${key}`]
        : []),
      ...table(
        steps.map(({ at, by, text }, place) => {
          const [day, time = ""] = localTime(at).split(" ")
          const isNewDay = place === 0 || !localTime(steps[place - 1]?.at ?? 0).startsWith(`${day}`)
          return [isNewDay ? `${day}` : "", time, by && clip(by, 24), clip(text, 110)]
        })
      )
    ]),
    change
      ? section(`Changed: ${sizeWords(change)}`, [
          ...table(files.map((file) => [file.action, clip(file.path, 100), lineCounts(file).trim()])),
          ...(change.file_total > files.length ? [`  … and ${change.file_total - files.length} more`] : [])
        ])
      : [],
    section(
      task.basis === null ? "Criteria" : "Criteria, and what its author says they saw",
      task.criteria.flatMap(({ text, seen }, at) =>
        table([[`${at + 1}. ${clip(text, 160)}`], ...(seen ? [[`   ${clip(seen, 200)}`]] : [])])
      )
    ),
    section("Concerns", concernLines(task.concerns)),
    section("Open loops", numbered(task.open_loops.map((loop) => clip(loop, 200)))),
    errorLines(task, 10),
    sourceNotes(report),
    next(task.next_command ?? (task.basis === null ? "awr report" : `awr report ${key} --format markdown`))
  )
}
