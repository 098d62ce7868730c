// Facts as the index returns them: with their identity, their source and what follows from them.
import * as Schema from "effect/Schema"
import { clip } from "../text/wording.ts"
import { MaybeWork, WorkKey } from "../ids.ts"
import { Landing, ProofReview } from "../proof/proof.ts"
import { ConcernKind } from "../proof/settings.ts"
import {
  DecisionFact,
  Diagnostic,
  GoalFact,
  PlanFact,
  RuleFact,
  Text,
  Texts,
  WorkFact,
  WorkStatus,
  type Place
} from "./facts.ts"
import { AdapterName, Domain, Role, type Source } from "./manifest.ts"

export const SourceRef = Schema.Struct({
  source_id: Schema.String,
  locator: Schema.String,
  path: Schema.String,
  /** 0 until the journal has seen the file. */
  source_revision: Schema.Number,
  source_fingerprint: Text,
  pointer: Schema.String,
  start_line: Schema.Number,
  end_line: Schema.Number,
  section_fingerprint: Schema.String
})
export type SourceRef = typeof SourceRef.Type

export const lineOf = ({ source_ref }: { readonly source_ref: SourceRef }) =>
  `${source_ref.path}:${source_ref.start_line}`

/** What the index knows of one source. */
export const SourceState = Schema.Struct({
  id: Schema.String,
  domain: Domain,
  role: Role,
  adapter: AdapterName,
  path: Schema.String,
  locator: Schema.String,
  freshness: Schema.Literal("fresh", "stale", "unavailable"),
  /** Of the text that was last read successfully. */
  fingerprint: Text,
  source_revision: Schema.Number,
  /** How many facts of each kind it gave. */
  counts: Schema.Record({ key: Schema.String, value: Schema.Number }),
  fault: Schema.NullOr(Diagnostic),
  warnings: Schema.Array(Diagnostic),
  warning_total: Schema.Number
})
export type SourceState = typeof SourceState.Type

/** Where the index found a fact, and the hash of what it says. */
export interface Origin {
  readonly source_id: string
  readonly place: Place
  readonly hash: string
}

export const sourceRefOf = (sources: ReadonlyArray<SourceState>, { source_id, place, hash }: Origin): SourceRef => {
  const source = sources.find(({ id }) => id === source_id)
  const path = place.file ?? source?.path ?? ""
  return {
    source_id,
    locator: `project://${path}`,
    path,
    source_revision: source?.source_revision ?? 0,
    source_fingerprint: source?.fingerprint ?? null,
    pointer: place.pointer,
    start_line: place.start_line,
    end_line: place.end_line,
    section_fingerprint: `sha256:${hash}`
  }
}

export const originOf = ({
  source_id,
  path,
  pointer,
  start_line,
  end_line,
  section_fingerprint
}: SourceRef): Origin => ({
  source_id,
  place: { file: path, pointer, start_line, end_line },
  hash: section_fingerprint.replace("sha256:", "")
})

/** Nothing may be claimed or written while such a source is unreadable. Supporting prose only leaves a gap. */
export const isAuthority = (source: Pick<SourceState, "role" | "domain">) =>
  source.role === "primary" || source.domain === "ledger" || source.domain === "rules"

/** Why an open item is not ready. */
export const Obstacle = Schema.Struct({
  code: Schema.Literal(
    "status_not_selectable",
    "unknown_status",
    "active_blocker",
    "active_claim",
    "source_not_fresh",
    "missing_dependency",
    "dependency_cycle",
    "dependency_not_completed",
    "earlier_work_open",
    "parts_open",
    "parent_halted",
    "deferred",
    "completed_elsewhere",
    "identity_unclear",
    "waiting_user"
  ),
  detail: Schema.String
})
export type Obstacle = typeof Obstacle.Type

export const isAboutDependency = ({ code }: Obstacle) => code.includes("dependency")

/** These only decide what is offered. Whoever names an item may take it out of turn, or ahead of its parts. */
export const isAboutOrder = ({ code }: Obstacle) => code === "earlier_work_open" || code === "parts_open"

export const isOnlyOutOfTurn = ({ queue, obstacles }: Pick<Standing, "queue" | "obstacles">) =>
  queue === "waiting" && obstacles.every((it) => isAboutOrder(it) || it.code === "status_not_selectable")

export const Queue = Schema.Literal("current", "ready", "waiting", "blocked", "closed")
export type Queue = typeof Queue.Type

/** These are present only where a proof has something to say. */
const provenFields = {
  proof_id: Schema.optional(Schema.String),
  landing: Schema.optional(Landing),
  review: Schema.optional(ProofReview),
  concerns: Schema.optional(Schema.Array(Schema.Struct({ kind: ConcernKind })))
}
export type ProvenStanding = Schema.Struct.Type<typeof provenFields>

/** Where an item stands once its dependencies and the journal's outcomes are taken into account. Claims come on top. */
export const Standing = Schema.Struct({
  status: WorkStatus,
  blocker: Text,
  queue: Queue,
  executable: Schema.Boolean,
  obstacles: Schema.Array(Obstacle),
  /** Set while the ledger in this checkout lags behind the journal. */
  pending: Schema.NullOr(Schema.Literal("not_in_ledger", "unmerged")),
  /** How completed work was closed. `declared` means only that the ledger says so, and `in_review` that a concern holds it. */
  completion: Schema.NullOr(Schema.Literal("verified", "user_confirmation", "business_check", "declared", "in_review")),
  ...provenFields,
  /** The keys of the goals that its links resolve to. */
  goal_keys: Texts
})
export type Standing = typeof Standing.Type

const identity = { id: Schema.String, source_ref: SourceRef }

export const Work = Schema.Struct({
  ...WorkFact.omit("place").fields,
  ...Standing.fields,
  ...identity,
  external_key: WorkKey,
  parent: MaybeWork,
  depends_on: Schema.Array(Schema.Struct({ key: WorkKey, required: Schema.Boolean }))
})
export type Work = typeof Work.Type
export const Goal = Schema.Struct({ ...GoalFact.omit("place").fields, ...identity })
export type Goal = typeof Goal.Type
export const Plan = Schema.Struct({ ...PlanFact.omit("place").fields, ...identity })
export type Plan = typeof Plan.Type
export const Rule = Schema.Struct({ ...RuleFact.omit("place").fields, ...identity })
export type Rule = typeof Rule.Type
export const Decision = Schema.Struct({ ...DecisionFact.omit("place").fields, ...identity })
export type Decision = typeof Decision.Type

export interface Projected {
  readonly goal: Goal
  readonly plan: Plan
  readonly rule: Rule
  readonly decision: Decision
}

export const FactKind = Schema.Literal("work", "goal", "plan", "rule", "decision")
export type FactKind = typeof FactKind.Type

export const SearchHit = Schema.Struct({
  kind: FactKind,
  external_key: Schema.String,
  title: Schema.String,
  status: Text,
  source_ref: SourceRef
})
export type SearchHit = typeof SearchHit.Type

export const isClosed = (status: WorkStatus) => status === "completed" || status === "cancelled"

/** Not every open status: work that is a draft, blocked or unknown cannot be moved on as it stands. */
export const workableStatuses = ["planned", "ready", "claimed", "in_progress"] as const
export const isWorkable = (status: WorkStatus) => workableStatuses.some((workable) => workable === status)

/** Generated keys end in a whole SHA-256; eight digits tell them apart. */
export const shortKey = (key: string) => key.replace(/(md-[0-9a-f]{8})[0-9a-f]{56}/, "$1")

/** An item that has no ID may have its title for a key, and is then named once. */
export const keyAndTitle = (
  { external_key, title }: { readonly external_key: string; readonly title: string },
  separator: string,
  most?: number
): string => {
  const shown = most === undefined ? title : clip(title, most)
  return external_key === title ? shown : `${shortKey(external_key)}${separator}${shown}`
}

export type Grouping = "milestone" | "goal" | "section"

/** How far a group of work has come. Work outside every group has no name. */
export type GroupProgress = Readonly<
  Record<"total" | "completed" | "verified" | "open" | "under_way" | "ready" | "blocked", number>
> & {
  readonly name: string | null
  readonly depends_on: ReadonlyArray<string | null>
}

export interface GoalCount extends Pick<Standing, "completion"> {
  readonly goal: string | null
  readonly total: number
}

export const unreadState = ({ id, domain, role, adapter, path }: Source): SourceState => ({
  id,
  domain,
  role,
  adapter,
  path,
  locator: `project://${path}`,
  freshness: "unavailable",
  fingerprint: null,
  source_revision: 0,
  counts: {},
  fault: null,
  warnings: [],
  warning_total: 0
})

export const isFromPrimary =
  (sources: ReadonlyArray<SourceState>) =>
  ({ source_ref }: { readonly source_ref: SourceRef }) =>
    sources.some(({ id, role }) => id === source_ref.source_id && role === "primary")

export const isIdentityDoubt = ({ code }: Obstacle) => code === "identity_unclear"
