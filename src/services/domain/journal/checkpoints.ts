import * as Either from "effect/Either"
import { InvalidInput } from "../errors.ts"
import { plural } from "../text/wording.ts"
import { bySession, type EventDraft } from "./events.ts"
import { type Checkpoint, put, type Session } from "./records.ts"

/** A loop stays open until someone closes it by its number, whoever saves next. */
export const carryLoops = (
  open: ReadonlyArray<string>,
  opened: ReadonlyArray<string> = [],
  closed: ReadonlyArray<number> = []
) => {
  const unknown = closed.find((number) => number > open.length)
  if (unknown === undefined)
    return Either.right([...new Set([...open.filter((_, at) => !closed.includes(at + 1)), ...opened])])
  return Either.left(
    new InvalidInput({
      message: `There is no open loop ${unknown}: the work has ${plural(open.length, "open loop")}. Nothing was saved.`,
      hint: "See their numbers: awr start"
    })
  )
}

export const checkpointSaved = (checkpoint: Checkpoint, session: Session): EventDraft => ({
  ...bySession(session),
  event_type: "checkpoint.saved",
  summary: checkpoint.digest ?? `Next: ${checkpoint.next_action}`,
  payload: { checkpoint_id: checkpoint.id },
  puts: [put("checkpoint", checkpoint)]
})
