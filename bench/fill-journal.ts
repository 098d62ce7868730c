// Gives the project in this folder a long history, through the real services: sessions that claim, save and end.
import * as Effect from "effect/Effect"
import { Live } from "../src/layers/Live.ts"
import { takeSnapshot } from "../src/programs/core/project/snapshot.ts"
import { saveCheckpoint } from "../src/programs/core/sessions/checkpoints.ts"
import { claimWork, endSession, openSession } from "../src/programs/core/sessions/lifecycle.ts"
import { Journal } from "../src/services/Journal.ts"
import { SourceIndex } from "../src/services/SourceIndex.ts"

const fill = Effect.gen(function* () {
  yield* takeSnapshot()
  const journal = yield* Journal
  const items = yield* (yield* SourceIndex).work({ queues: ["ready"] }, { limit: 100 })
  for (let at = 0; (yield* journal.revision) < Number(process.argv[2]); at++) {
    const [name, work] = [`agent-${at % 20}`, items[at % items.length]]
    const session = yield* openSession({ agent_id: name, caller: { kind: "agent", name }, branch_id: null }, work)
    yield* claimWork(session, work)
    for (let step = 0; step < 7; step++)
      yield* saveCheckpoint(session, { digest: `Step ${at}.${step}`, next_action: "Go on" })
    yield* endSession(session, { status: "ended", why: "stopped" })
  }
})

const services = Live({ cwd: process.cwd(), env: {}, program: [] })
Effect.runPromise(
  Effect.provide(
    Effect.flatMap(Journal, ({ transact }) => transact(fill)),
    services
  )
)
