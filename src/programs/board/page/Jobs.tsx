// What `awr run` is doing.
import type { Job } from "../model.ts"
import { Output } from "./Output.tsx"
import { Age, Paged, WorkLink } from "./parts.tsx"

/** In the order in which they are listed. */
const tones: Record<Job["state"], string> = {
  working: "current",
  landing: "current",
  unknown: "waiting",
  stuck: "blocked",
  waiting: "waiting",
  failed: "blocked",
  stopped: "dropped",
  landed: "verified"
}
const states = Object.keys(tones)

/** Each output that is unfolded costs a request a second. */
const mostUnfolded = 4

const isLive = ({ state }: Job) => state === "working" || state === "landing"

export const JobRow = ({ job, open, named }: { job: Job; open: boolean; named?: boolean }) => (
  <li class="job">
    <span class={`pill ${tones[job.state]}`}>{job.state}</span>
    <div>
      {named && <WorkLink work={job.work} />}
      <p class="quiet">
        Attempt {job.number} by {job.agent} · {job.remark}
      </p>
    </div>
    <Age at={job.ended_at ?? job.started_at} />
    <Output of={{ job: job.id }} live={isLive(job)} open={open} />
  </li>
)

/** A row for each task, with its last attempt. The item has the earlier ones. */
export const Run = ({ jobs }: { jobs: ReadonlyArray<Job> }) => {
  const last = jobs
    .filter((job) => jobs.find(({ work }) => work.key === job.work.key) === job)
    .sort((a, b) =>
      isLive(a) && isLive(b) ? a.started_at - b.started_at : states.indexOf(a.state) - states.indexOf(b.state)
    )
  const live = last.filter(isLive)
  const tally = states.flatMap((state) => {
    const count = last.filter((job) => job.state === state).length
    return count > 0 ? `${count} ${state}` : []
  })
  return (
    <section aria-labelledby="run">
      <div class="heading">
        <h2 id="run">{live.length > 0 ? "Running" : "Last run"}</h2>
        <span class="count">{tally.join(" · ")}</span>
      </div>
      <div class="panel">
        <Paged all={last} first={live.length + 3} class="rows records">
          {(job) => <JobRow key={job.id} job={job} open={live.slice(0, mostUnfolded).includes(job)} named />}
        </Paged>
      </div>
    </section>
  )
}
