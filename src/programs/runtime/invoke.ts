// The one way in which a program calls into AWR.

import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Scope from "effect/Scope"
import {
  CallerIdentity,
  CallScope,
  Freshness,
  type FreshnessBasis,
  type Identity,
  LockTimeout,
  Notices,
  ReportsTokenCounts
} from "../../services/Call.ts"
import type { Services, ServicesFor } from "../../services/Services.ts"
import { type Launch, Workspace } from "../../services/Workspace.ts"
import { type AwrError, explain, type Failure, internalFailure } from "../../services/domain/errors.ts"
import { CallKey } from "../core/writes/commit.ts"
import { isRetryableIndexDamage, reportingUncertainWrites } from "../core/writes/outcome.ts"

export interface Call {
  readonly identity: Identity
  readonly freshness?: FreshnessBasis
  readonly countsTokens?: boolean
  readonly lockTimeoutMs?: number
  /** The call adds its notices to this, for the program to pass on. */
  readonly notices?: Array<string>
}

/** A failure as programs report it. The exit code is 2 for a mistake in the call, and 1 for any other. */
export interface Refused {
  readonly failure: Failure
  readonly exitCode: 1 | 2
}

export const exitCodeOf = (error: { readonly _tag: string }) => (error._tag === "InvalidInput" ? 2 : 1)

export const refusedBy = (error: AwrError): Refused => ({ failure: explain(error), exitCode: exitCodeOf(error) })

/** Turns every failure, and any defect, into the form that is reported. */
export const explaining = <A, R>(action: Effect.Effect<A, AwrError, R>): Effect.Effect<A, Refused, R> =>
  action.pipe(
    Effect.mapError(refusedBy),
    Effect.catchAllDefect((defect) => Effect.fail<Refused>({ failure: internalFailure(defect), exitCode: 1 }))
  )

const settingsOf = (call: Call, scope: Scope.Scope) =>
  Context.make(CallerIdentity, call.identity).pipe(
    Context.add(Freshness, call.freshness ?? Freshness.defaultValue()),
    Context.add(ReportsTokenCounts, call.countsTokens ?? ReportsTokenCounts.defaultValue()),
    Context.add(CallKey, undefined),
    Context.add(Notices, call.notices),
    Context.add(CallScope, scope),
    (settings) => (call.lockTimeoutMs === undefined ? settings : Context.add(settings, LockTimeout, call.lockTimeoutMs))
  )

/** Provides the services and the call's settings, tries again on a new index if that one was damaged, and explains. */
export const invoke = <A>(
  services: Layer.Layer<Services, AwrError>,
  call: Call,
  action: Effect.Effect<A, AwrError, Services>
): Effect.Effect<A, Refused> => {
  const attempt = Effect.scopedWith((scope) =>
    Effect.provide(reportingUncertainWrites(action), settingsOf(call, scope))
  )
  return explaining(
    Effect.provide(
      Effect.catchIf(attempt, isRetryableIndexDamage, () => attempt),
      services
    )
  )
}

/** For a server: builds each folder's Layer once, and again only if the folder has come to lie in another project. */
export const keepingLayers = (servicesFor: ServicesFor): Effect.Effect<ServicesFor> =>
  // Nothing is open between calls, so this scope need not be closed.
  Effect.map(Scope.make(), (scope) => {
    const kept = new Map<string, ReturnType<ServicesFor>>()
    const isCurrent = Effect.flatMap(Workspace, (workspace) => workspace.isCurrent)
    const layerFor = Effect.fnUntraced(function* (launch: Launch) {
      const folder = JSON.stringify([launch.project, launch.cwd])
      const known = kept.get(folder)
      if (known && (yield* Effect.orElseSucceed(Effect.provide(isCurrent, known), () => false))) return known
      const layer = yield* Scope.extend(Layer.memoize(servicesFor(launch)), scope)
      kept.set(folder, layer)
      return layer
    })
    return (launch) => Layer.unwrapEffect(layerFor(launch))
  })
