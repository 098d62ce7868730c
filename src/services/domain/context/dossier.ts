import type { OnBranch } from "../ids.ts"
import type { JournalEvent } from "../journal/events.ts"
import type { Execution } from "../journal/executions.ts"
import type { Checkpoint, Evidence, Session, Wait } from "../journal/records.ts"
import type { Note } from "../notes/notes.ts"
import type { Project } from "../sources/manifest.ts"
import type { Decision, Goal, Plan, Rule, SourceState, Work } from "../sources/projection.ts"

export interface Branch {
  /** `null` for the main branch. */
  readonly id: OnBranch
  readonly name: string
}

export const mainBranch: Branch = { id: null, name: "main" }

export interface ContextRequest {
  readonly work: Work | undefined
  readonly selection_basis: "explicit" | "session" | "only_active_work" | "none"
  readonly session?: Session
  readonly agent?: string
  readonly branch: Branch
  readonly budget: number
  /** Deliver mandatory text that is over the budget, instead of refusing. */
  readonly overflow?: true
  readonly goals?: ReadonlyArray<string>
  readonly paths?: ReadonlyArray<string>
  readonly tags?: ReadonlyArray<string>
  readonly intent?: string
  readonly source_sha?: string
  readonly checkpoint?: string
  readonly after_revision?: number
}

/** What happened since a checkpoint or a revision. */
export interface Delta {
  readonly baseline: number | null
  readonly sources: ReadonlyArray<string>
  readonly entities: ReadonlyArray<string>
  readonly critical: ReadonlyArray<JournalEvent>
  readonly important: ReadonlyArray<JournalEvent>
  readonly tally: Readonly<Record<string, number>>
}

/** An excerpt of a document that the work cites. */
export interface Quote {
  /** `opening` is the start of a file that is linked as a whole. The last two have no text. */
  readonly kind: "passage" | "opening" | "withheld" | "no_section"
  readonly path: string
  readonly line: number
  readonly text: string
  /** The line at which a clipped passage goes on. */
  readonly rest: number | undefined
}

/** What lies around the work in the project's files. */
export interface Detail {
  readonly quotes: ReadonlyArray<Quote>
  /** The feature's spec, plan and design. */
  readonly documents: ReadonlyArray<string>
  readonly ruleFiles: ReadonlyArray<string>
}

/** Everything that a context is laid out from. */
export interface Dossier {
  readonly request: ContextRequest
  readonly project: Project
  readonly revision: number
  readonly sources: ReadonlyArray<SourceState>
  readonly rules: ReadonlyArray<Rule>
  readonly checkpoint: Checkpoint | undefined
  /** Newest first. */
  readonly waits: ReadonlyArray<Wait>
  /** Newest first. */
  readonly executions: ReadonlyArray<Execution>
}

export interface WorkDossier extends Dossier {
  readonly work: Work
  readonly goals: ReadonlyArray<Goal>
  /** False when the work links to none, and `goals` holds the project's instead. */
  readonly goalsLinked: boolean
  readonly unknownGoals: ReadonlyArray<string>
  readonly milestone: Plan | undefined
  /** The criteria of its list and of its section. */
  readonly sharedCriteria: ReadonlyArray<Plan>
  readonly parent: Work | undefined
  readonly parts: ReadonlyArray<Work>
  readonly dependencies: ReadonlyArray<Work>
  readonly decisions: ReadonlyArray<Decision>
  /** The newest finished steps, and how many there are in all. */
  readonly steps: { readonly newest: ReadonlyArray<Checkpoint>; readonly total: number }
  /** The next action that it was last unblocked or reopened with, until a checkpoint has taken that in. */
  readonly direction: string | undefined
  readonly evidence: ReadonlyArray<Evidence>
  readonly delta: Delta
  readonly detail: Detail
  readonly gitBranch: string | undefined
  /** The notes that bear on the work, best first. */
  readonly notes: ReadonlyArray<Note>
  /** What each finished dependency did, and the files that it changed. */
  readonly groundwork: ReadonlyMap<string, { readonly did: string | null; readonly files: ReadonlyArray<string> }>
}
