// What a packet is made from.
import type { GitState } from "../intake/inventory.ts"
import type { Holding } from "../journal/claims.ts"
import type { Execution, Observation } from "../journal/executions.ts"
import type { Checkpoint, Wait } from "../journal/records.ts"
import type { Overview } from "../readiness/survey.ts"
import type { Decision, Goal, Rule, SourceState, Work } from "../sources/projection.ts"
import type { Milestone } from "./roadmap.ts"

export interface Underway {
  readonly work: Work
  readonly holding: Holding | undefined
  readonly checkpoint: Checkpoint | undefined
  readonly steps: ReadonlyArray<Checkpoint>
  readonly waits: ReadonlyArray<Wait>
  readonly observed: ReadonlyArray<readonly [Execution, Observation]>
}

export interface HandoffFacts {
  readonly name: string
  readonly root: string
  readonly now: number
  readonly conversation: string | undefined
  readonly git: GitState
  readonly overview: Overview
  readonly sources: ReadonlyArray<SourceState>
  readonly goals: ReadonlyArray<Goal>
  readonly rules: ReadonlyArray<Rule>
  readonly decisions: ReadonlyArray<Decision>
  readonly roadmap: ReadonlyArray<Milestone>
  readonly approvalSources: ReadonlyArray<string>
  readonly current: Underway | undefined
  /** The user has chosen `current` as the focus, in this conversation. */
  readonly focused: boolean
  readonly others: ReadonlyArray<{ readonly work: Work; readonly holding: Holding }>
  readonly blocked: ReadonlyArray<Work>
  readonly validation: Execution | undefined
}
