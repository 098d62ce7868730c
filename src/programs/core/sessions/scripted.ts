// Sessions as a script opens, resumes and ends them: by name, and at a stated revision.
import * as Effect from "effect/Effect"
import { CallerIdentity } from "../../../services/Call.ts"
import { Journal } from "../../../services/Journal.ts"
import type { ContextRequest } from "../../../services/domain/context/dossier.ts"
import { usualBudgets } from "../../../services/domain/context/packets.ts"
import { InvalidInput, NotFound } from "../../../services/domain/errors.ts"
import type { Ending } from "../../../services/domain/journal/claims.ts"
import { refusalToClaim } from "../../../services/domain/planning/transitions.ts"
import { deliverContext } from "../context/delivery.ts"
import { findWork, findWorkKey } from "../project/lookup.ts"
import { commit, type WriteInput } from "../writes/commit.ts"
import { findBranch } from "./branches.ts"
import { actingSession, type CallerWrite, findSession, nameUnder } from "./caller.ts"
import { lastCheckpoint } from "./checkpoints.ts"
import { claimWork, endSession, openSession } from "./lifecycle.ts"
import { resumeSession } from "./resume.ts"

/** How a script names the agent of a new session. */
export interface Labels {
  readonly agent: string
  readonly provider: string
  readonly model: string
  readonly conversation?: string
}

export const openingBy = ({ agent, provider, model, conversation }: Labels) =>
  Effect.map(CallerIdentity, ({ remoteClient: client }) => ({
    agent_id: agent,
    caller: conversation
      ? { kind: "conversation" as const, name: nameUnder(client, conversation) }
      : { kind: "agent" as const, name: nameUnder(client, agent) },
    provider,
    model
  }))

export const startScriptedSession = (
  input: Labels &
    WriteInput & {
      readonly work?: string
      readonly claim?: boolean
      readonly ttl_ms?: number
      readonly branch?: string
    }
) =>
  commit({ name: "session start", input }, () =>
    Effect.gen(function* () {
      if ((input.claim && !input.work) || (input.ttl_ms && !input.claim)) {
        return yield* new InvalidInput({
          message: "A lease needs a claim, and a claim needs work.",
          hint: "Add --work KEY --claim."
        })
      }
      const work = input.work ? yield* findWork(input.work) : undefined
      const session = yield* openSession(
        { ...(yield* openingBy(input)), branch_id: (yield* findBranch(input.branch)).id },
        work
      )
      if (!work || !input.claim) return { session, claim: null }
      const claim = yield* claimWork(session, work, input.ttl_ms)
      yield* refusalToClaim(work) ?? Effect.void
      return { session, claim }
    })
  )

export const endScriptedSession = (
  input: CallerWrite & { readonly work?: string; readonly outcome?: Ending["status"] }
) =>
  commit({ name: "session end", input, despiteFaults: true }, () =>
    Effect.gen(function* () {
      const session = yield* actingSession(input, input.work ? yield* findWorkKey(input.work) : undefined)
      yield* endSession(session, { status: input.outcome ?? "ended", why: "it was asked to" })
      return { session: yield* findSession(session.id) }
    })
  )

interface ResumeRequest
  extends Labels, WriteInput, Partial<Pick<ContextRequest, "budget" | "goals" | "paths" | "tags" | "source_sha">> {
  readonly from_session?: string
  readonly work?: string
  readonly claim?: boolean
  readonly no_claim?: boolean
  readonly ttl_ms?: number
}

const predecessorOf = Effect.fnUntraced(function* (input: ResumeRequest) {
  const journal = yield* Journal
  const work = input.work ? (yield* findWork(input.work)).external_key : undefined
  const branch = (yield* findBranch()).id
  const candidates = input.from_session
    ? [yield* findSession(input.from_session)]
    : yield* journal.list("session", work ? { work, branch, limit: 1 } : { open: true, branch, limit: 2 })
  const [session] = candidates
  if (!session?.work || candidates.length > 1 || (work && work !== session.work)) {
    return yield* new NotFound({
      message: "That does not name exactly one session with work.",
      hint: "Give --work KEY or --from-session ID."
    })
  }
  return { session, key: session.work }
})

export const resumeScriptedSession = (input: ResumeRequest) =>
  commit({ name: "session resume", input }, () =>
    Effect.gen(function* () {
      if (input.claim && input.no_claim) {
        return yield* new InvalidInput({
          message: "--claim and --no-claim contradict each other.",
          hint: "Leave out one of the two."
        })
      }
      const { session: earlier, key } = yield* predecessorOf(input)
      const work = yield* findWork(key)
      const { session: successor, claim } = yield* resumeSession(earlier, yield* openingBy(input), work, {
        claim: input.claim ? "always" : input.no_claim ? "never" : undefined,
        ttlMs: input.ttl_ms
      })

      // Compiled inside the transaction, so that a context over its budget leaves no successor behind.
      const { goals, paths, tags, source_sha, budget = usualBudgets.compile } = input
      const { context, session, observations } = yield* deliverContext(work, successor, {
        goals,
        paths,
        tags,
        source_sha,
        budget
      })
      const resumed = { session, from_session: earlier.id, claim, checkpoint: (yield* lastCheckpoint(session)) ?? null }
      return { resumed, context_ready: context.completeness.complete, context, observations }
    })
  )
