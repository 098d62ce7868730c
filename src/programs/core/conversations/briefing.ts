// What a conversation is told when it begins, or after its history was compacted.
import * as Effect from "effect/Effect"
import type { Services } from "../../../services/Services.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { bullet, labelled } from "../../../services/domain/context/chunks.ts"
import { usualBudgets } from "../../../services/domain/context/packets.ts"
import { placeOf, type AwrError } from "../../../services/domain/errors.ts"
import { askingInstruction, whenToAsk } from "../../../services/domain/handoff/timing.ts"
import { observedCompactions, type Conversation } from "../../../services/domain/hosts/conversations.ts"
import { describeHolder } from "../../../services/domain/journal/claims.ts"
import type { Session } from "../../../services/domain/journal/records.ts"
import { keyAndTitle, shortKey, type Work } from "../../../services/domain/sources/projection.ts"
import { lines } from "../../../services/domain/text/layout.ts"
import { deliverContext } from "../context/delivery.ts"
import { changeLinesOf, sinceSave, sinceSaveLines, type SinceSave } from "../context/since-save.ts"
import { observationLines } from "../executions/observe.ts"
import { projectLanguage } from "../project/language.ts"
import type { Snapshot } from "../project/snapshot.ts"
import { findBranch } from "../sessions/branches.ts"
import { holdingsOn } from "../sessions/holdings.ts"

const shown = 3
/** No optional text fits in this budget, and the mandatory text overflows it. */
const mandatoryOnly = 1

const named = ({ external_key, title }: Pick<Work, "external_key" | "title">) =>
  keyAndTitle({ external_key, title }, " ", 60)

const overview = Effect.fnUntraced(function* (snapshot: Snapshot, { id }: Conversation) {
  const { id: branch } = yield* findBranch()
  const holdings = yield* holdingsOn(branch)
  const held = yield* (yield* SourceIndex).work({ keys: [...holdings.keys()] }, { limit: shown })
  const { openQueues } = yield* Effect.promise(() => import("../project/queues.ts"))
  const queues = yield* openQueues(snapshot, branch)
  const ready = yield* queues.page("ready", { limit: shown })
  const { unfinishedHere, describeUnfinished } = yield* Effect.promise(() => import("../sessions/start/choice.ts"))
  const unfinished =
    holdings.size > 0
      ? yield* unfinishedHere({ caller: { kind: "conversation", name: id }, latest: undefined }, branch)
      : undefined
  const { checkout } = yield* Workspace
  const orphan = [...holdings].find(([, { gone, session }]) => gone && session.checkout === checkout)?.[0]
  const faults = snapshot.sources.flatMap(({ path, fault }) => (fault ? [placeOf(path, fault)] : []))
  return lines(
    "AWR keeps track of this project's work. This conversation has taken none yet.",
    holdings.size > 0 && `Held (${holdings.size}):`,
    held.flatMap((work) =>
      [holdings.get(work.external_key) ?? []].flat().map((it) => bullet(`${named(work)}, by ${describeHolder(it)}`))
    ),
    unfinished ? [labelled("", describeUnfinished(unfinished)), ...changeLinesOf(unfinished.since)] : [],
    orphan && `${shortKey(orphan)} was left unfinished here. A bare \`awr start\` goes on with it from its last save.`,
    `Ready (${yield* queues.total("ready")})${ready.length > 0 ? ":" : "."}`,
    ready.map((work) => bullet(named(work))),
    faults.length > 0 && bullet(`Cannot be read: ${faults.join(", ")}`),
    "If the user's request is such work, `awr start [KEY]` takes it and prints its goal, rules and next step."
  )
})

const withWork = Effect.fnUntraced(function* (work: Work, session: Session, budget: number, since: SinceSave) {
  const { context, observations } = yield* deliverContext(work, session, { budget, overflow: true })
  return lines(
    'AWR: your work, from the project\'s files and its journal. Save each step with `awr save --did "…" --next "…"`; finish with ' +
      `\`awr verify${(yield* (yield* SourceIndex).project).verify ? "" : " -- COMMAND"}\`, then \`awr done\`.`,
    "",
    context.work_context?.rendered_context.trimEnd(),
    sinceSaveLines(since, context.work_context?.rendered_context),
    observationLines(observations)
  )
})

/** The versions of the text, fullest first. */
export const briefing = Effect.fnUntraced(function* (
  snapshot: Snapshot,
  session: Session | undefined,
  conversation: Conversation
) {
  const [work] = session?.work ? yield* (yield* SourceIndex).work({ keys: [session.work] }) : []
  const vanished =
    "AWR: your work is no longer in the ledger; its line may have been reworded. Run `awr start` to see your options."
  const since = session && work && (yield* sinceSave(session))
  const versions: ReadonlyArray<Effect.Effect<string, AwrError, Services>> =
    session && work && since
      ? [usualBudgets.compile, mandatoryOnly].map((budget) => withWork(work, session, budget, since))
      : [session?.work ? Effect.succeed(vanished) : overview(snapshot, conversation)]
  const compactions = observedCompactions(conversation)
  const timing = whenToAsk({ compactions, refusal: conversation.refusal })
  const question = timing.ask !== "no" && askingInstruction(timing, compactions, yield* projectLanguage)
  return versions.map(Effect.map((text) => lines(question && `AWR: ${question}`, text)))
})
