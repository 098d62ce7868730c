// What `awr run` records: one attempt each time that it starts an agent on a task.
import * as Schema from "effect/Schema"
import { WorkKey } from "../ids.ts"
import { Text } from "../sources/facts.ts"
import { shellWord } from "../text/wording.ts"

export const Attempt = Schema.Struct({
  id: Schema.String,
  /** The `awr run` that it belongs to. While that is alive, it leaves a heartbeat under this ID. */
  run_id: Schema.String,
  machine: Schema.String,
  work: WorkKey,
  title: Schema.String,
  /** From 1. An attempt that is not counted against the task, such as a stopped one, shares its number with the next. */
  number: Schema.Number,
  agent_id: Schema.String,
  /** The task's Git branch, and the integration branch that it lands on. */
  branch: Schema.String,
  into: Schema.String,
  /** Absolute paths on `machine`. The log holds the output of the agent and of the runner's checks. */
  worktree: Schema.String,
  log: Schema.String,
  /** The worktree's name as a checkout. Absent until the worktree is ready for an agent. */
  checkout: Schema.optional(Schema.String),
  /** It starts no agent, since an earlier attempt finished the work. */
  lands_only: Schema.optional(Schema.Literal(true)),
  /** `failed` will be tried again, `stuck` will not, and `waiting` needs an answer or a review. */
  state: Schema.Literal("working", "landing", "landed", "failed", "stuck", "waiting", "stopped"),
  /** Why it did not land, in one line. Any further lines are output that shows it. */
  reason: Text,
  /** The commit of the integration branch that landed it. */
  commit: Text,
  /** Null where the host does not report them. */
  tokens: Schema.NullOr(Schema.Number),
  cost_usd: Schema.NullOr(Schema.Number),
  started_at: Schema.Number,
  ended_at: Schema.NullOr(Schema.Number)
})
export type Attempt = typeof Attempt.Type

export const isAttemptOpen = ({ state }: Pick<Attempt, "state">) => state === "working" || state === "landing"

/** A question, a review or the end of its run put it down, and the next attempt goes on from there. */
export const isAttemptParked = (attempt: Pick<Attempt, "state"> | undefined) =>
  attempt?.state === "waiting" || attempt?.state === "stopped"

export const defaultInto = "awr/run"

/** Starts a run on that branch. The user has to say which agent. */
export const runCommand = (into: string) =>
  `awr run${into === defaultInto ? "" : ` --into ${shellWord(into)}`} --client NAME`

export const runnerBeatMs = 10_000

/** A runner that has been silent for this long is taken to be gone. */
export const runnerSilenceMs = 6 * runnerBeatMs
