// What happened in a period, as `awr report` tells it.
import type { Report as Told } from "../model.ts"
import { useAnswer, useBoard } from "./board.ts"
import { Alert, Command, Copy, Facts, WorkLink } from "./parts.tsx"
import { linkTo } from "./place.ts"

const periods = { "12h": "12 hours", "1d": "Day", "7d": "Week", "30d": "30 days" }

const Task = ({ task: { work, outcome, lane, facts, error } }: { task: Told["tasks"][number] }) => (
  <li>
    <span class={`pill ${lane === "done" ? "verified" : lane}`}>{outcome}</span>
    <div>
      <WorkLink work={work} />
      <Facts facts={facts} />
      {error && <p class="concern blocked">{error.text}</p>}
      {error?.output && <pre class="context">{error.output}</pre>}
    </div>
  </li>
)

export const Report = ({ since }: { since: string }) => {
  const { value, problem, isLoading } = useAnswer("report", { since })
  const report = problem ? undefined : value
  return (
    <>
      <section aria-labelledby="report" aria-busy={isLoading}>
        <div class="heading">
          <h2 id="report">Report</h2>
          {!useBoard().feed.frozen && (
            <nav class="tabs" aria-label="Period">
              {Object.entries(periods).map(([period, name]) => (
                <a href={linkTo({ report: period })} aria-current={period === since}>
                  {name}
                </a>
              ))}
            </nav>
          )}
          {report && report.tasks.length > 0 && (
            <Copy text={report.markdown} what="of the report" name="Copy Markdown" />
          )}
        </div>
        {problem ? <Alert problem={problem} /> : <p>{report?.summary ?? "Reading…"}</p>}
      </section>
      {report && report.needs.length > 0 && (
        <section aria-labelledby="report-needs">
          <div class="heading">
            <h2 id="report-needs">Needs you</h2>
          </div>
          <ul class="panel rows answers">
            {report.needs.map(({ text, command }) => (
              <li>
                <p>{text}</p>
                <Command text={command} />
              </li>
            ))}
          </ul>
        </section>
      )}
      {report && report.tasks.length > 0 && (
        <section aria-labelledby="report-tasks">
          <div class="heading">
            <h2 id="report-tasks">Tasks</h2>
          </div>
          <ul class="panel rows records report">
            {report.tasks.map((task) => (
              <Task key={task.work.key} task={task} />
            ))}
          </ul>
        </section>
      )}
      {report?.rest && (
        <p class="quiet">
          Some are left out here: <Command text={report.rest} />
        </p>
      )}
    </>
  )
}
