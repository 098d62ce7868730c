// What the page may ask. Each question is a call, so nothing stays open or locked between two of them.
import * as HttpRouter from "@effect/platform/HttpRouter"
import { HttpServerRequest, ParsedSearchParams, withMaxBodySize } from "@effect/platform/HttpServerRequest"
import * as HttpServerResponse from "@effect/platform/HttpServerResponse"
import * as Effect from "effect/Effect"
import type * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import { type Identity, withNotices } from "../../services/Call.ts"
import type { Services } from "../../services/Services.ts"
import { type AwrError, InvalidInput } from "../../services/domain/errors.ts"
import { limits } from "../../services/domain/limits.ts"
import { invoke } from "../runtime/invoke.ts"
import { act } from "./actions.ts"
import { documentOf } from "./document.ts"
import type { Control, Query } from "./model.ts"
import { liveCards } from "./read/cards.ts"
import { readDiff } from "./read/diff.ts"
import { readGoals } from "./read/goals.ts"
import { readItem } from "./read/item.ts"
import { readLanes } from "./read/lanes.ts"
import { readJobOutput, readRunOutput } from "./read/output.ts"
import { readPlan } from "./read/plan.ts"
import { readPulse } from "./read/pulse.ts"
import { readReport } from "./read/report.ts"
import { type BoardState, readBoardState } from "./read/state.ts"
import { readSurroundings } from "./read/surroundings.ts"
import { allCards, cardQueryOf, selectCards } from "./select.ts"
import type { BoardRoutes } from "./server.ts"

/** How long to wait for another process's lock. The page asks again in a second, but a person has to act again. */
const patienceMs = { reading: 2000, acting: 10_000 }

const failureStatuses: Readonly<Record<string, number>> = {
  InvalidInput: 400,
  NotFound: 404,
  Internal: 500,
  Storage: 503
}

const json = (status: number, value: unknown) =>
  HttpServerResponse.text(JSON.stringify(value), { status, contentType: "application/json; charset=utf-8" })

const unchanged = HttpServerResponse.empty({ headers: { "Content-Type": "text/plain; charset=utf-8" } })

const page = (control?: Control) =>
  HttpServerResponse.text(documentOf({ control }), { contentType: "text/html; charset=utf-8" })

type Answer = Effect.Effect<object | undefined, AwrError, Services>

const query = Effect.map(ParsedSearchParams, (all): Query =>
  Object.fromEntries(Object.entries(all).map(([name, value]) => [name, [value].flat()[0]]))
)

/** Keeps an answer that takes a look at every item, until a source or an outcome changes. */
const keptWithPlan = <A>(read: (state: BoardState) => Effect.Effect<A, AwrError, Services>) => {
  let kept: { readonly version: string; readonly value: A } | undefined
  return Effect.fnUntraced(function* (state: BoardState) {
    if (kept?.version !== state.planVersion) kept = { version: state.planVersion, value: yield* read(state) }
    return kept.value
  })
}

export const boardRoutes = (services: Layer.Layer<Services, AwrError>, identity: Identity): BoardRoutes => {
  // SQLite waits for a lock without yielding, so two questions at once could only wait for each other.
  const inTurn = Effect.unsafeMakeSemaphore(1).withPermits(1)
  const [plan, goals] = [keptWithPlan(readPlan), keptWithPlan(() => readGoals)]

  const respond = (answer: Answer, purpose: keyof typeof patienceMs) => {
    const notices: Array<string> | undefined = purpose === "acting" ? [] : undefined
    return invoke(services, { identity, lockTimeoutMs: patienceMs[purpose], notices }, answer).pipe(
      inTurn,
      Effect.map((value) => (value ? json(200, withNotices(value, notices ?? [])) : unchanged)),
      Effect.catchAll(({ failure }) =>
        Effect.succeed(json(failureStatuses[failure.code] ?? (purpose === "acting" ? 409 : 503), failure))
      )
    )
  }
  const ask = (read: (query: Query) => Answer) => Effect.flatMap(query, (given) => respond(read(given), "reading"))
  const look = (read: (state: BoardState, query: Query) => Answer) =>
    ask((given) => Effect.flatMap(readBoardState, (state) => read(state, given)))

  /** Only a search or a goal needs every card. */
  const cards = Effect.fnUntraced(function* (state: BoardState, given: Query) {
    const wanted = cardQueryOf(given)
    return wanted.q === undefined && wanted.goal === undefined
      ? yield* readLanes(state, wanted)
      : selectCards(allCards(yield* liveCards(state), yield* plan(state)), wanted)
  })

  const reads = HttpRouter.empty.pipe(
    HttpRouter.get(
      "/pulse",
      look((state, { known }) => (state.version === known ? Effect.succeed(undefined) : readPulse(state)))
    ),
    HttpRouter.get("/plan", look(plan)),
    HttpRouter.get("/cards", look(cards)),
    HttpRouter.get(
      "/goals",
      look((state) => Effect.map(goals(state), (all) => ({ goals: all })))
    ),
    HttpRouter.get(
      "/item",
      look((state, { key = "" }) => readItem(state, key))
    ),
    HttpRouter.get(
      "/surroundings",
      look((state, { key = "" }) => readSurroundings(state, key))
    ),
    HttpRouter.get(
      "/diff",
      look((_, { key = "" }) => readDiff(key))
    ),
    HttpRouter.get(
      "/report",
      ask(({ since }) => readReport(since))
    ),
    HttpRouter.get(
      "/output",
      ask(({ job, run = "" }) => (job === undefined ? readRunOutput(run) : readJobOutput(job)))
    )
  )

  const body = Effect.flatMap(HttpServerRequest, ({ text }) =>
    withMaxBodySize(text, Option.some(limits.inputBytes))
  ).pipe(
    Effect.mapError(
      () => new InvalidInput({ message: "The request is too large, or broke off.", hint: "Shorten the text." })
    )
  )
  // The body is read first, so that a slow sender holds nobody else up.
  const action = Effect.flatMap(Effect.either(body), (text) => respond(Effect.flatMap(text, act), "acting"))

  return {
    reading: HttpRouter.get(reads, "/", page()),
    acting: reads.pipe(HttpRouter.get("/", page({ person: identity.user })), HttpRouter.post("/act", action))
  }
}
