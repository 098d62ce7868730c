// What the parts of one `awr run` share.
import * as Effect from "effect/Effect"
import type { Headless } from "../../services/ClientHooks.ts"
import { type AwrError, RunFailed } from "../../services/domain/errors.ts"
import { Attempt } from "../../services/domain/journal/attempts.ts"
import { VerifySettings } from "../../services/domain/proof/settings.ts"
import type { Branches } from "../../services/Git.ts"
import type { Services, ServicesFor } from "../../services/Services.ts"
import type { Launch } from "../../services/Workspace.ts"
import type { Runner } from "../core/run/next.ts"
import { invoke } from "../runtime/invoke.ts"
import type { Catalog } from "../runtime/operation.ts"

export interface AgentCommand {
  readonly name: string
  readonly argv: ReadonlyArray<string>
  readonly env: Readonly<Record<string, string>>
  /** How AWR is started in the agent's shell. */
  readonly awr: string
  /** All of its calls go through the relay, which lets it run nothing but the project's checks. */
  readonly isConfined: boolean
  readonly usage: Headless["usage"]
}

export interface Run extends Runner {
  readonly command: AgentCommand
  readonly attempts: number
  readonly timeoutMs: number | undefined
  /** The starting commit's. */
  readonly settings: VerifySettings
  readonly branches: Branches
  readonly catalog: Catalog
  /** A worktree that always has the integration branch's tip, and one in which merges are tried. */
  readonly tasksRoot: string
  readonly landingRoot: string
  /** What every program that the run starts gets on top of the runner's own environment. */
  readonly env: Launch["env"]
  readonly call: Caller
  /** One task at a time is merged and checked. */
  readonly landing: Effect.Semaphore
}

/** Runs a use case in one of the project's checkouts. */
type Caller = <A>(root: string, action: Effect.Effect<A, AwrError, Services>) => Effect.Effect<A, RunFailed>

/** One call at a time: SQLite waits for a lock by blocking, so a second call would stall the one that holds it. */
export const callerFor = (servicesFor: ServicesFor, launch: Launch, user: string): Caller => {
  const turn = Effect.unsafeMakeSemaphore(1)
  return (root, action) =>
    invoke(
      servicesFor({ ...launch, project: root, cwd: root, progress: undefined }),
      { identity: { user }, countsTokens: false },
      action
    ).pipe(
      Effect.mapError(({ failure }) => new RunFailed(failure)),
      Effect.uninterruptible,
      turn.withPermits(1)
    )
}

/** An attempt while it is under way. */
export interface Job {
  readonly attempt: Attempt
  readonly log: (chunk: Buffer) => void
  /** Says what it is doing now, in the log and on the screen. */
  readonly step: (text: string) => void
}
