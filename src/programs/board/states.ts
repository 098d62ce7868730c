// The names of a card's states. The server searches them, and the page shows them.
import type { Card, Completion, Lane } from "./model.ts"

export const laneNames: Record<Lane, string> = {
  current: "Under way",
  ready: "Ready",
  waiting: "Waiting",
  blocked: "Blocked",
  done: "Done",
  dropped: "Cancelled or archived"
}

export const lanes = Object.keys(laneNames) as ReadonlyArray<Lane>

const completionNames: Record<Completion, string> = {
  verified: "Verified",
  confirmed: "Confirmed",
  declared: "Declared"
}

/** The name of a card's state, and the class that colours it. */
export const stateOf = ({ lane, completion }: Card) =>
  lane === "done" && completion
    ? { tone: completion, name: completionNames[completion] }
    : { tone: lane, name: laneNames[lane] }

export const isClosedCard = ({ lane }: Card) => lane === "done" || lane === "dropped"
