// Reads what the journal, the index and the proofs know of some tasks.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { isAttemptOpen } from "../../../services/domain/journal/attempts.ts"
import { WorkKey } from "../../../services/domain/ids.ts"
import type { TaskFacts } from "../../../services/domain/report/task.ts"
import { Journal } from "../../../services/Journal.ts"
import { knownProofs, outcomeBehind } from "../../../services/proofs.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { isRunnerAlive } from "../run/attempts.ts"
import { findBranch } from "../sessions/branches.ts"
import { holdingsOn } from "../sessions/holdings.ts"
import { openQuestions } from "../sessions/questions.ts"

export const readTaskFacts = Effect.fnUntraced(function* (names: Iterable<string>) {
  const journal = yield* Journal
  const keys = [...new Set(names)].map((name) => WorkKey.make(name))
  const items = new Map((yield* (yield* SourceIndex).work({ keys })).map((work) => [work.external_key, work]))
  const branch = (yield* findBranch()).id
  const holdings = yield* holdingsOn(branch)
  const questions = yield* openQuestions(branch)
  const { landings } = yield* knownProofs
  const now = yield* journal.now
  return yield* Effect.forEach(
    keys,
    Effect.fnUntraced(function* (key) {
      const work = items.get(key)
      const ending = work ? yield* outcomeBehind(work) : Option.getOrUndefined(yield* journal.get("outcome", key))
      const sessions = yield* journal.list("session", { work: key })
      const attempts = yield* journal.list("attempt", { work: key })
      const [last] = yield* journal.events({ work: key, limit: 1 })
      const facts: TaskFacts = {
        ...{ key, work, ending, sessions, attempts, now },
        title: work?.title ?? ending?.anchor?.title ?? sessions[0]?.anchor?.title ?? attempts[0]?.title ?? key,
        landing: work ? work.landing : landings[ending?.proof?.id ?? ""],
        claims: yield* journal.list("claim", { work: key }),
        runs: (yield* journal.list("execution", { work: key })).filter(({ verifies }) => verifies),
        questions: questions.filter((wait) => wait.work === key),
        holding: holdings.get(key),
        isRunnerGone: attempts[0] !== undefined && isAttemptOpen(attempts[0]) && !(yield* isRunnerAlive(attempts[0])),
        last_at: last?.created_at ?? null
      }
      return facts
    })
  )
})
