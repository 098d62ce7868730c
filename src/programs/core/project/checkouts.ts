// The other checkouts that share the journal.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { join } from "node:path"
import { Files } from "../../../services/Files.ts"
import { Git } from "../../../services/Git.ts"
import { heartbeatKeys, Journal } from "../../../services/Journal.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { hashOf } from "../../../services/domain/hash.ts"
import { inClone, withCheckouts } from "../../../services/domain/journal/checkouts.ts"
import { put, type Put } from "../../../services/domain/journal/records.ts"

/** The project's folder in a checkout of this clone, if that is still there. */
export const folderOfCheckout = Effect.fnUntraced(function* (checkout: string) {
  const { clone } = yield* Workspace
  const versions = yield* (yield* Git).versions
  return [...(versions?.checkouts ?? [])].find(([name]) => inClone(name, clone) === checkout)?.[1]
})

/**
 * Git gives a new worktree the name of one that was removed. That one's records get another name, so that the new one
 * inherits no claim, run or outcome. Call it when a checkout's index is new.
 */
export const retireNamesake = Effect.gen(function* () {
  const journal = yield* Journal
  const { checkout } = yield* Workspace
  const repository = yield* (yield* Git).repository
  if (!repository?.worktree || !checkout.startsWith("worktree ")) return
  // Git writes this file once, when it adds the worktree.
  const [birth = ""] = yield* (yield* Files).signatures([join(repository.own, "commondir")])
  const key = heartbeatKeys.checkout(checkout)
  yield* journal.transact(
    Effect.gen(function* () {
      const known = Option.getOrUndefined(yield* journal.lastBeat(key))?.name
      if (known === birth) return
      yield* journal.beat(key, birth)
      if (known === undefined) return
      const rename = (name: string) => (name === checkout ? name.replace(/^worktree [^ ]+/, "$&~removed") : name)
      const kinds = ["session", "parking", "outcome", "stretch", "execution", "conversation"] as const
      const records = yield* Effect.forEach(kinds, <Kind extends (typeof kinds)[number]>(kind: Kind) =>
        Effect.map(
          journal.list(kind),
          Arr.map((record): Put<Kind> => put(kind, record))
        )
      )
      const puts = records
        .flat()
        .flatMap((it) => withCheckouts(it, rename).filter((renamed) => hashOf(renamed) !== hashOf(it)))
      yield* journal.record({
        event_type: "session.moved",
        summary: `An earlier ${checkout} was removed`,
        importance: "low",
        puts: [...puts, put("branch_choice", { id: checkout, branch_id: null })]
      })
    })
  )
})
