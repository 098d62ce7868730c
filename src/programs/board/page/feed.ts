// Where the page gets its facts: from the server, or from the file that it was saved in.
import type { Frozen, Item, Plan, Problem, Pulse } from "../model.ts"

export interface View {
  readonly board?: { readonly pulse: Pulse; readonly plan: Plan }
  readonly now: number
  /** Why the board is missing or out of date. */
  readonly problem?: Problem
}

export interface Feed {
  readonly frozen?: Frozen
  readonly follow: (show: (view: View) => void) => void
  /** Undefined when a saved board left the item's details out. */
  readonly item: (key: string) => Promise<Item | Problem | undefined>
}

export const frozenFeed = (frozen: Frozen): Feed => ({
  frozen,
  follow: (show) => show({ board: frozen, now: frozen.pulse.now }),
  item: async (key) => frozen.items.find((item) => item.key === key)
})

const intervalMs = 1000
/** Ages are shown in minutes. */
const ageingMs = 20_000

const stopped: Problem = {
  message: "The board's command has stopped.",
  hint: "Run awr board again, and open the new address that it prints."
}

export const isProblem = (answer: object): answer is Problem => "hint" in answer

/** Undefined means that nothing has changed. */
const ask = async <A>(path: string, query: Record<string, string> = {}): Promise<A | Problem | undefined> => {
  try {
    const response = await fetch(`${path}?${new URLSearchParams(query)}`)
    return response.status === 204 ? undefined : await response.json()
  } catch {
    return stopped
  }
}

const nextTurn = async () => {
  await new Promise((resolve) => setTimeout(resolve, intervalMs))
  // A page that nobody sees costs the project nothing.
  if (document.hidden) await new Promise((resolve) => addEventListener("visibilitychange", resolve, { once: true }))
}

const newer = async (board: View["board"]) => {
  const pulse = await ask<Pulse>("pulse", { known: board?.pulse.version ?? "" })
  if (!pulse || isProblem(pulse)) return pulse
  const plan = pulse.plan_version === board?.plan.version ? board.plan : await ask<Plan>("plan")
  return !plan || isProblem(plan) ? plan : { pulse, plan }
}

export const liveFeed: Feed = {
  follow: async (show) => {
    let view: View = { now: 0 }
    // Times come from the journal's clock, which may be a server's.
    let ahead = 0
    for (; ; await nextTurn()) {
      const answer = await newer(view.board)
      const problem = answer && isProblem(answer) ? answer : undefined
      const board = answer && !isProblem(answer) ? answer : view.board
      if (board && board !== view.board) ahead = board.pulse.now - Date.now()
      const now = Date.now() + ahead
      if (answer || view.problem || now - view.now > ageingMs) show((view = { board, now, problem }))
    }
  },
  item: (key) => ask<Item>("item", { key })
}
