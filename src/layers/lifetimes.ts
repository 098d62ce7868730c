// How a Layer keeps what is its own apart from what belongs to one call.

import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Scope from "effect/Scope"
import { CallScope } from "../services/Call.ts"

/**
 * Made on first use in each call, and closed with that call. So a command touches only the files that it needs, and
 * between calls a server holds no database open that someone might replace.
 */
export const perCall = <A, E>(make: Effect.Effect<A, E, Scope.Scope>) =>
  Effect.map(Effect.scope, (layerScope) => {
    const made = new WeakMap<Scope.Scope, Effect.Effect<A, E>>()
    return Effect.flatMap(
      CallScope,
      (scope = layerScope) =>
        made.get(scope) ??
        Effect.flatMap(Effect.cached(Scope.extend(make, scope)), (once) => {
          made.set(scope, once)
          // Every statement asks, and a plain value is quicker to give.
          return Effect.tap(once, (value) => void made.set(scope, Effect.succeed(value)))
        })
    )
  })

/** The services for later use, without the settings of any call that the Layer happens to be built in. */
export const capturedServices = <R>() =>
  Effect.map(Effect.context<R>(), (context) =>
    Context.unsafeMake<R>(
      new Map([...context.unsafeMap].filter(([key]) => !key.startsWith("awr/call/") && key !== Scope.Scope.key))
    )
  )

/** Opens on first use, and closes with the scope. */
export const onFirstUse = <A, E>(open: Effect.Effect<A, E, Scope.Scope>) =>
  Effect.flatMap(Effect.scope, (scope) => Effect.cached(Scope.extend(open, scope)))
