// V8 lets garbage grow to several times what is in use, which for a very large ledger is a gigabyte.
import * as Effect from "effect/Effect"

const leastBytes = 16 * 1024 * 1024

const setGrowth = (percent: number) =>
  Effect.sync(() => process.getBuiltinModule("node:v8").setFlagsFromString(`--heap-growing-percent=${percent}`))

/** Trades some time for memory while that many bytes are indexed. Zero gives the choice back to V8. */
export const withTightHeap = <A, E, R>(bytes: number, indexing: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  bytes < leastBytes
    ? indexing
    : Effect.acquireUseRelease(
        setGrowth(10),
        () => indexing,
        () => setGrowth(0)
      )
