// A command starts with V8 set for a short run. Indexing a large source is a long one.
import * as Effect from "effect/Effect"
import { KiB, MiB } from "../../services/domain/limits.ts"

const setFlags = (flags: string) => Effect.sync(() => process.getBuiltinModule("node:v8").setFlagsFromString(flags))

/** Back to Node 20's own threshold for optimizing, which bin/launch.cjs raises. */
const optimizeEarly = process.versions.v8.startsWith("11.3.") ? setFlags("--interrupt-budget=67584") : Effect.void

/** V8 lets garbage grow to several times what is in use, which here is a gigabyte. Zero gives the choice back to it. */
const withTightHeap = <A, E, R>(indexing: Effect.Effect<A, E, R>) =>
  Effect.acquireUseRelease(
    setFlags("--heap-growing-percent=10"),
    () => indexing,
    () => setFlags("--heap-growing-percent=0")
  )

export const tunedFor = <A, E, R>(bytes: number, indexing: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  bytes < 512 * KiB ? indexing : Effect.zipRight(optimizeEarly, bytes < 16 * MiB ? indexing : withTightHeap(indexing))
