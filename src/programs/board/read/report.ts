// `awr report` as a view.
import * as Effect from "effect/Effect"
import { WorkKey } from "../../../services/domain/ids.ts"
import { TaskOutcome } from "../../../services/domain/report/report.ts"
import { lengthOfTime } from "../../../services/domain/text/time.ts"
import { shellWord, someOf } from "../../../services/domain/text/wording.ts"
import { reportMarkdown } from "../../commands/report/markdown.ts"
import { checkWords, headline, needWords, placeOfWork } from "../../commands/report/text.ts"
import { costWords, outcomeName, sizeWords } from "../../commands/report/words.ts"
import { reportOnWork } from "../../core/report/report.ts"
import type { Lane, Report } from "../model.ts"
import { cardNameOf } from "./card-name.ts"
import { stated } from "./cards.ts"

const mostTasks = 50

const lanes: Record<TaskOutcome, Lane> = {
  asking: "waiting",
  in_review: "waiting",
  stuck: "blocked",
  blocked: "blocked",
  stalled: "waiting",
  abandoned: "blocked",
  reverted: "blocked",
  sent_back: "ready",
  working: "current",
  unfinished: "ready",
  unmerged: "waiting",
  done: "done",
  cancelled: "dropped",
  open: "ready"
}

export const readReport = Effect.fnUntraced(function* (since: string = "1d", { withOutput } = { withOutput: true }) {
  const report = yield* reportOnWork({ since, limit: mostTasks })
  const { needs, tasks } = report
  const isCut = report.task_total > tasks.length || report.need_total > needs.length
  return {
    summary: headline(report, undefined),
    needs: needs.map((need) => ({ text: needWords(need), command: need.command })),
    tasks: tasks.map((task) => ({
      work: cardNameOf({ external_key: WorkKey.make(task.external_key), title: task.title }),
      outcome: outcomeName(task.outcome),
      lane: lanes[task.outcome],
      facts: stated({
        Agent: someOf(task.agents),
        Attempts: task.attempts !== null && `${task.attempts}`,
        Time: task.duration_ms !== null && lengthOfTime(task.duration_ms),
        Cost: costWords(task),
        Where: placeOfWork(task, report.branch),
        Change: task.change && sizeWords(task.change),
        Checks: checkWords(task)
      }),
      error: task.last_error
        ? { text: task.last_error.text, output: withOutput ? task.last_error.output_tail : "" }
        : undefined
    })),
    rest: isCut ? `awr report --since ${shellWord(since)} --limit 1000` : undefined,
    markdown: reportMarkdown(report)
  } satisfies Report
})
