// What the page may ask. Each question is a call, so nothing stays open or locked between two of them.
import * as Effect from "effect/Effect"
import type * as Layer from "effect/Layer"
import type { Identity } from "../../services/Call.ts"
import type { Services } from "../../services/Services.ts"
import type { AwrError } from "../../services/domain/errors.ts"
import { invoke } from "../runtime/invoke.ts"
import { documentOf } from "./document.ts"
import { readItem } from "./read/item.ts"
import { readPlan } from "./read/plan.ts"
import { readPulse } from "./read/pulse.ts"
import { type BoardState, readBoardState } from "./read/state.ts"

export interface Answer {
  readonly status: number
  readonly type?: string
  readonly body?: string
}

/** The page asks again in a second, so there is no point in waiting long for another process. */
const patienceMs = 2000

const failureStatuses: Readonly<Record<string, number>> = { NotFound: 404, Internal: 500 }

const json = (status: number, value: unknown): Answer => ({
  status,
  type: "application/json",
  body: JSON.stringify(value)
})

export const answersFrom = (services: Layer.Layer<Services, AwrError>, identity: Identity) => {
  const page: Answer = { status: 200, type: "text/html", body: documentOf() }
  // SQLite waits for a lock without yielding, so two questions at once could only wait for each other.
  const inTurn = Effect.unsafeMakeSemaphore(1).withPermits(1)

  const look = (read: (state: BoardState) => Effect.Effect<object | undefined, AwrError, Services>) =>
    invoke(services, { identity, lockTimeoutMs: patienceMs }, Effect.flatMap(readBoardState, read)).pipe(
      inTurn,
      Effect.map((value): Answer => (value ? json(200, value) : { status: 204 })),
      Effect.catchAll(({ failure }) => Effect.succeed(json(failureStatuses[failure.code] ?? 503, failure)))
    )

  return (name: string, query: URLSearchParams): Effect.Effect<Answer> | undefined => {
    switch (name) {
      case "":
        return Effect.succeed(page)
      case "pulse":
        return look((state) => (state.version === query.get("known") ? Effect.succeed(undefined) : readPulse(state)))
      case "plan":
        return look(readPlan)
      case "item":
        return look((state) => readItem(state, query.get("key") ?? ""))
    }
  }
}
