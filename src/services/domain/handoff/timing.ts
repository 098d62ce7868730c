// When to ask the user about going on in a fresh conversation. Only the user's yes ever starts one.
import * as Schema from "effect/Schema"
import type { Language } from "./packet.ts"

export const Override = Schema.Literal("lost_constraints", "contradiction", "risky_phase", "user_request")

/** What was known when the user last said no. */
export const Declined = Schema.Struct({
  compactions: Schema.NullOr(Schema.Number),
  context_percent: Schema.NullOr(Schema.Number)
})

export interface Signals {
  /** `null` where compactions cannot be observed. A count is never estimated. */
  readonly compactions: number | null
  readonly context_percent?: number
  readonly cycles?: number
  readonly long_phase?: boolean
  readonly overrides?: ReadonlyArray<typeof Override.Type>
  readonly at_boundary?: boolean
  readonly refusal: typeof Declined.Type | null
}

export const Timing = Schema.Struct({ ask: Schema.Literal("no", "at_boundary", "now"), reason: Schema.String })
export type Timing = typeof Timing.Type

export const whenToAsk = ({ compactions, context_percent: percent, refusal, ...signals }: Signals): Timing => {
  const no = (reason: string): Timing => ({ ask: "no", reason })
  const now = (reason: string): Timing => ({ ask: "now", reason })
  const atBoundary = (reason: string): Timing => ({ ask: signals.at_boundary ? "now" : "at_boundary", reason })

  const [override] = signals.overrides ?? []
  if (override) return now(override)
  const refusedSince = (count: number) => (refusal?.compactions ?? 0) >= count
  if (compactions !== null && compactions >= 3 && !refusedSince(compactions)) return now("repeated_compaction")
  if (compactions === 2 && !refusedSince(2)) return atBoundary("second_compaction")
  if (refusal)
    return (percent ?? 0) >= 85 && (refusal.context_percent ?? 0) < 85 ? now("context_85_percent") : no("declined")
  if (compactions !== null) return no(compactions === 1 ? "first_compaction" : "no_compaction")
  if (percent !== undefined) return percent >= 75 ? now("context_75_percent") : no("context_has_room")
  return (signals.cycles ?? 0) >= 30 || signals.long_phase ? atBoundary("long_conversation") : no("no_signal")
}

export const migrationQuestion = (compactions: number | null) => {
  const [english, chinese] =
    compactions === 2
      ? ["This conversation has been compacted twice. ", "当前对话已经历两次上下文压缩，"]
      : compactions !== null && compactions > 2
        ? [`This conversation has been compacted ${compactions} times. `, `当前对话已经历${compactions}次上下文压缩，`]
        : ["", ""]
  return {
    en: `${english}Shall I create a fresh task in the same project now, and go on there?`,
    zh: `${chinese}是否现在在同一项目中创建新任务并自动跳转？`
  }
}

/** What the model is told. Nothing, unless there is a question to ask. */
export const askingInstruction = ({ ask, reason }: Timing, compactions: number | null, language: Language) => {
  if (ask === "no") return undefined

  const when =
    ask === "now"
      ? "Before any further project work"
      : "At the next natural phase boundary, and before any major or risky step"
  const why =
    reason === "repeated_compaction"
      ? " Say that each lossy summary makes a dropped constraint or stale state likelier."
      : ""
  return `${when}, ask the user: "${migrationQuestion(compactions)[language]}"${why} On a clear yes, use the awr-handoff skill. Anything else is a no: run \`awr handoff decline\`.`
}
