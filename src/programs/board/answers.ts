// What the page may ask. Each question is a call, so nothing stays open or locked between two of them.
import * as HttpRouter from "@effect/platform/HttpRouter"
import { ParsedSearchParams } from "@effect/platform/HttpServerRequest"
import * as HttpServerResponse from "@effect/platform/HttpServerResponse"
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

/** The page asks again in a second, so there is no point in waiting long for another process. */
const patienceMs = 2000

const failureStatuses: Readonly<Record<string, number>> = { NotFound: 404, Internal: 500 }

const json = (status: number, value: unknown) =>
  HttpServerResponse.text(JSON.stringify(value), { status, contentType: "application/json; charset=utf-8" })

const unchanged = HttpServerResponse.empty({ headers: { "Content-Type": "text/plain; charset=utf-8" } })

const parameter = (name: string) => Effect.map(ParsedSearchParams, (query) => [query[name]].flat()[0])

export const boardRoutes = (services: Layer.Layer<Services, AwrError>, identity: Identity): HttpRouter.HttpRouter => {
  // SQLite waits for a lock without yielding, so two questions at once could only wait for each other.
  const inTurn = Effect.unsafeMakeSemaphore(1).withPermits(1)

  const look = (read: (state: BoardState) => Effect.Effect<object | undefined, AwrError, Services>) =>
    invoke(services, { identity, lockTimeoutMs: patienceMs }, Effect.flatMap(readBoardState, read)).pipe(
      inTurn,
      Effect.map((value) => (value ? json(200, value) : unchanged)),
      Effect.catchAll(({ failure }) => Effect.succeed(json(failureStatuses[failure.code] ?? 503, failure)))
    )

  const pulse = (known?: string) =>
    look((state) => (state.version === known ? Effect.succeed(undefined) : readPulse(state)))
  const item = (key = "") => look((state) => readItem(state, key))

  return HttpRouter.empty.pipe(
    HttpRouter.get("/", HttpServerResponse.text(documentOf(), { contentType: "text/html; charset=utf-8" })),
    HttpRouter.get("/pulse", Effect.flatMap(parameter("known"), pulse)),
    HttpRouter.get("/plan", look(readPlan)),
    HttpRouter.get("/item", Effect.flatMap(parameter("key"), item))
  )
}
