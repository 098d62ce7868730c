// What stands behind a completion. The journal keeps it, and with [verify] so does a file that travels with the code.
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { WorkKey } from "../ids.ts"
import { Text, Texts } from "../sources/facts.ts"
import { Capture, PathChange } from "./capture.ts"
import { ConcernKind, VerifySettings } from "./settings.ts"

/** Who did something. Only the environment says which kind: an agent's host or name, or else nothing. */
export const Party = Schema.Struct({ name: Schema.String, kind: Schema.Literal("agent", "person") })
export type Party = typeof Party.Type

export const partyName = ({ name, kind }: Party) => `${name} (${kind === "agent" ? "an agent" : "a person"})`

const Finding = Schema.Struct({ path: Text, line: Schema.optional(Schema.Number), text: Schema.String })
export type ConcernFinding = typeof Finding.Type

/** A fact and a place to look, not a verdict. */
export const Concern = Schema.Struct({
  kind: ConcernKind,
  files: Texts,
  findings: Schema.Array(Finding),
  holds: Schema.Boolean
})
export type Concern = typeof Concern.Type

/** Whether the tests fail without the work's other changes. */
export const Trial = Schema.Struct({
  result: Schema.Literal("shown", "passes_without_change", "not_needed", "unknown"),
  reason: Text
})
export type Trial = typeof Trial.Type

export const ProofReview = Schema.Struct({
  state: Schema.Literal("waiting", "approved", "changes_requested"),
  by: Schema.optional(Party),
  at: Schema.optional(Schema.Number),
  text: Schema.optional(Schema.String),
  /** A hash of the reviewer's conversation, since two conversations of one host have one name. */
  conversation: Schema.optional(Schema.String),
  /** A person approved what they had done themselves. */
  own_work: Schema.optional(Schema.Literal(true))
})
export type ProofReview = typeof ProofReview.Type

const ObjectId = Schema.NullOr(
  Schema.String.pipe(Schema.filter((id) => /^[0-9a-f]{40,64}$/.test(id) || "must be an object ID"))
)

export const ProvenChange = Schema.Struct({
  path: Schema.String,
  before: ObjectId,
  after: ObjectId,
  /** Hashes of a few lines that it added (+) or removed (-), by which the change is known in any later version. */
  marks: Schema.optional(Schema.String)
})
export type ProvenChange = typeof ProvenChange.Type

export const Proof = Schema.Struct({
  version: Schema.Literal(1),
  id: Schema.String,
  /** Null where a person approved a range of commits as a whole. */
  task: Schema.NullOr(Schema.Struct({ key: Schema.String, title: Schema.String, section: Text })),
  /** `declared` is a tick by hand that a person accepted. */
  basis: Schema.Literal("verified", "user_confirmation", "business_check", "declared"),
  by: Party,
  /** A hash of the host conversation that it was done in. */
  conversation: Text,
  at: Schema.Number,
  branch: Text,
  /** The commit that the work began on. */
  base: ObjectId,
  criteria: Schema.Array(Schema.Struct({ text: Schema.String, seen: Text })),
  commands: Schema.Array(Schema.Struct({ command: Schema.String, required: Schema.Boolean, passed: Schema.Boolean })),
  prove: Schema.NullOr(Trial),
  /** Null where they are unknown, as without Git. */
  changes: Schema.NullOr(Schema.Array(ProvenChange)),
  change_total: Schema.Number,
  /** Other work that was held in the same checkout meanwhile, so that some changes may be its. */
  shared_with: Texts,
  concerns: Schema.Array(Concern),
  review: Schema.NullOr(ProofReview),
  /** What its author left open, if anything. */
  open_loops: Schema.optional(Texts),
  /** Where its file is, if it has one. */
  file: Text,
  /** The ledger was marked with it. Where that mark is missing, the ledger has the last word. */
  ticked: Schema.Boolean
})
export type Proof = typeof Proof.Type

/** What the output of a completion says of its proof. */
export const BriefProof = Proof.pick("by", "commands", "prove", "concerns", "review", "shared_with", "file")
export const briefProof = (proof: Proof): typeof BriefProof.Type =>
  Struct.pick(proof, ...Struct.keys(BriefProof.fields))

/** Whether a completion's changes are in this checkout. */
export const Landing = Schema.Struct({
  state: Schema.Literal("landed", "unmerged", "abandoned", "reverted", "unknown"),
  agent: Text,
  /** Where unmerged work is, or else where it was done. */
  branch: Text,
  /** The tip that has unmerged work, or the commit that reverted it. */
  commit: Text,
  /** The checkout in which it lies uncommitted. */
  uncommitted_in: Text
})
export type Landing = typeof Landing.Type

export const isLost = (landing: Landing | null | undefined) =>
  landing?.state === "abandoned" || landing?.state === "reverted"

export const describeLanding = ({ state, agent, branch, commit, uncommitted_in }: Landing) => {
  const [by, at] = [agent ? ` by ${agent}` : "", commit ? ` at ${commit.slice(0, 8)}` : ""]
  switch (state) {
    case "landed":
      return uncommitted_in ? "is here, and not committed yet" : "has landed here"
    case "unmerged":
      return `was completed${by}, and is not merged here: it is ${uncommitted_in ? `uncommitted in ${uncommitted_in}` : `on ${branch}${at}`}`
    case "abandoned":
      return `was completed${by}${branch ? ` on ${branch}` : ""}, but no branch has those changes now`
    case "reverted":
      return `was completed${by}, and then reverted${at}`
    case "unknown":
      return "may or may not be here"
  }
}

/** One spell of holding a task. Its ID is the claim's. */
export const Stretch = Schema.Struct({
  id: Schema.String,
  work: WorkKey,
  checkout: Schema.String,
  /** `settled` once a completion that stands has accounted for it. */
  state: Schema.Literal("running", "ended", "settled"),
  /** What the task and the project asked for at the time. */
  title: Schema.String,
  acceptance: Texts,
  verify: Schema.NullOr(VerifySettings),
  base: Text,
  /** Kept while it runs. Null where Git could not say. */
  departure: Schema.NullOr(Schema.Struct({ capture: Capture, reflog: Text, at: Schema.Number })),
  changes: Schema.NullOr(Schema.Array(PathChange)),
  shared_with: Texts
})
export type Stretch = typeof Stretch.Type
