import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Launch } from "../services/Workspace.ts"
import { assemble, liveEdges } from "./Live.ts"

/** A clock that moves only when told to. Timeouts stay real, because files and processes are. */
export const fakeClock = (start = Date.UTC(2026, 0, 1)) => {
  let now = start
  const real = Clock.make()
  const clock: Clock.Clock = {
    [Clock.ClockTypeId]: Clock.ClockTypeId,
    unsafeCurrentTimeMillis: () => now,
    currentTimeMillis: Effect.sync(() => now),
    unsafeCurrentTimeNanos: () => real.unsafeCurrentTimeNanos(),
    currentTimeNanos: real.currentTimeNanos,
    sleep: (duration) => real.sleep(duration)
  }
  return { clock, now: () => now, advance: (milliseconds: number) => void (now += milliseconds) }
}

/** The live services on real files and real SQLite, with a fake clock and whichever edges a test replaces. */
export const Test = (launch: Launch, { clock, ...edges }: { clock: Clock.Clock } & Partial<typeof liveEdges>) =>
  Layer.provideMerge(assemble(launch, { ...liveEdges, ...edges }), Layer.setClock(clock))
