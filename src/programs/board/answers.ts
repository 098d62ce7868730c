// What the page may ask. Each question opens the services anew, so nothing stays open or locked between two of them.
import * as Effect from "effect/Effect"
import type * as Layer from "effect/Layer"
import { type AwrError, explain, internalFailure } from "../../services/domain/errors.ts"
import { LockPatience } from "../../services/Workspace.ts"
import type { Services } from "../operations/operation.ts"
import { onlyMetDamagedIndex } from "../operations/write-outcome.ts"
import { documentOf } from "./document.ts"
import { readItem } from "./read/item.ts"
import { type Moment, takeMoment } from "./read/moment.ts"
import { readPlan } from "./read/plan.ts"
import { readPulse } from "./read/pulse.ts"

export interface Answer {
  readonly status: number
  readonly type?: string
  readonly body?: string
}

/** The page asks again in a second, so there is no point in waiting long for another process. */
const patienceMs = 2000

const json = (status: number, value: unknown): Answer => ({
  status,
  type: "application/json",
  body: JSON.stringify(value)
})

export const answersFrom = (services: Layer.Layer<Services, AwrError>) => {
  const page: Answer = { status: 200, type: "text/html", body: documentOf() }
  // SQLite waits for a lock without yielding, so two questions at once could only wait for each other.
  const inTurn = Effect.unsafeMakeSemaphore(1).withPermits(1)

  const look = (read: (moment: Moment) => Effect.Effect<object | undefined, AwrError, Services>) =>
    Effect.flatMap(takeMoment, read).pipe(
      Effect.provide(services),
      (attempt) => Effect.catchIf(attempt, onlyMetDamagedIndex, () => attempt),
      Effect.provideService(LockPatience, patienceMs),
      inTurn,
      Effect.map((value): Answer => (value ? json(200, value) : { status: 204 })),
      Effect.catchAll((error) => Effect.succeed(json(error._tag === "NotFound" ? 404 : 503, explain(error)))),
      Effect.catchAllDefect((defect) => Effect.succeed(json(500, internalFailure(defect))))
    )

  return (name: string, query: URLSearchParams): Effect.Effect<Answer> | undefined => {
    switch (name) {
      case "":
        return Effect.succeed(page)
      case "pulse":
        return look((moment) => (moment.version === query.get("known") ? Effect.succeed(undefined) : readPulse(moment)))
      case "plan":
        return look(readPlan)
      case "item":
        return look((moment) => readItem(moment, query.get("key") ?? ""))
    }
  }
}
