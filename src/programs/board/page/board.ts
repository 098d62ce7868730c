// What every part of the page can reach, and how a part asks for its facts.
import { createContext } from "preact"
import { useContext, useEffect, useRef, useState } from "preact/hooks"
import type { Answers, Offer, Problem, Query } from "../model.ts"
import { type Feed, isProblem, liveFeed, type View } from "./feed.ts"

export type Intent = Offer | { readonly kind: "add" }

interface Board {
  readonly feed: Feed
  readonly view: View
  /** Opens the form of an action. */
  readonly begin: (intent: Intent) => void
}

export const BoardContext = createContext<Board>({ feed: liveFeed(), view: { now: 0 }, begin: () => {} })

export const useBoard = () => useContext(BoardContext)

interface Known<A> {
  readonly question?: string
  /** The last answer, which stays while a new one is on its way or has failed. */
  readonly value?: A
  readonly problem?: Problem
}

/**
 * Asks again whenever `moment` changes. Without one, that is when the board changes, and as time passes, since a run
 * can be lost without an event. One request is under way at a time, so fast typing cannot pile them up.
 */
export const useAnswer = <Name extends keyof Answers>(name: Name, query: Query, moment?: string | number) => {
  const { feed, view } = useBoard()
  const [known, setKnown] = useState<Known<Answers[Name]>>({})
  const question = JSON.stringify(query)
  const turns = useRef({ last: Promise.resolve() }).current
  const failedAt = useRef(0)
  if (known.problem) failedAt.current = view.now
  useEffect(() => {
    let isWanted = true
    turns.last = turns.last.then(async () => {
      if (!isWanted) return
      const answer = await feed.ask(name, query)
      setKnown(({ value }) => (isProblem(answer) ? { question, value, problem: answer } : { question, value: answer }))
    })
    return () => void (isWanted = false)
  }, [question, moment ?? `${view.pulse?.version} ${view.now}`, failedAt.current])
  // Where the whole board is out of date, it has said why already.
  return {
    value: known.value,
    problem: view.problem ? undefined : known.problem,
    isLoading: known.question !== question
  }
}
