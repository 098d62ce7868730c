// Where the page gets its facts: from the server, or from the file that it was saved in.
import type { Acted, ActionRequest, Answers, Control, Frozen, Problem, Pulse, Query } from "../model.ts"
import { allCards, cardQueryOf, selectCards } from "../select.ts"

export interface View {
  readonly pulse?: Pulse
  readonly now: number
  /** Why the board is missing or out of date. */
  readonly problem?: Problem
}

export interface Feed {
  readonly frozen?: Frozen
  readonly follow: (show: (view: View) => void) => void
  readonly ask: <Name extends keyof Answers>(name: Name, query: Query) => Promise<Answers[Name] | Problem>
  /** Only at the address that can act. */
  readonly control?: Control & { readonly act: (request: ActionRequest) => Promise<Acted | Problem> }
}

export const isProblem = (answer: object): answer is Problem => "hint" in answer

/** All that keeps the page from showing the project as it is. */
export const problemsOf = ({ problem, pulse }: View) => [...(problem ? [problem] : []), ...(pulse?.problems ?? [])]

export const frozenFeed = (frozen: Frozen): Feed => {
  const cards = allCards(frozen.pulse.cards, frozen.plan)
  const leftOut = (what: string) => ({ message: `This snapshot leaves out ${what}.`, hint: "awr board shows all." })
  const answers: { [Name in keyof Answers]: (query: Query) => Answers[Name] | Problem } = {
    cards: (query) => selectCards(cards, cardQueryOf(query)),
    goals: () => frozen.plan,
    item: ({ key }) =>
      frozen.items.find((item) => item.key === key) ?? leftOut("the item's criteria, evidence, history and context"),
    surroundings: () => ({ cards, left_out: 0 }),
    diff: () => leftOut("diffs"),
    output: () => leftOut("output"),
    report: () => frozen.report
  }
  return {
    frozen,
    follow: (show) => show({ pulse: frozen.pulse, now: frozen.pulse.now }),
    ask: async (name, query) => answers[name](query)
  }
}

const intervalMs = 1000
/** Ages are shown in minutes. */
const ageingMs = 20_000
/** The page stops calling itself live long before it gives a request up, since a large ledger takes time to read. */
const [overdueMs, timeoutMs] = [4000, 30_000]

const stopped: Problem = {
  message: "The board's command has stopped.",
  hint: "Run awr board again, and open the new address that it prints."
}
const restarted: Problem = {
  message: "The board was started again, and has a new address.",
  hint: "Open the one that awr board printed."
}
const silent: Problem = {
  message: "The board's command does not answer.",
  hint: "It may be busy or suspended, or the connection may be lost. The page keeps trying."
}
const unconfirmed: Problem = {
  message: "No answer came, so this may or may not have been done.",
  hint: "It is safe to send it again once the board is live. Nothing is done twice."
}

/** Undefined means that nothing has changed. */
const request = async <A>(path: string, options?: RequestInit): Promise<A | Problem | undefined> => {
  const signal = AbortSignal.timeout(timeoutMs)
  try {
    const response = await fetch(path, { ...options, signal })
    if (response.status === 204) return undefined
    if (response.headers.get("Content-Type")?.startsWith("application/json")) return await response.json()
    return response.status === 404 ? restarted : { message: await response.text(), hint: "Reload the page." }
  } catch {
    return signal.aborted ? silent : stopped
  }
}

const get = <A>(name: string, query: Query) => {
  const given = Object.entries(query).flatMap(([field, value]) => (value === undefined ? [] : [[field, value]]))
  return request<A>(`${name}?${new URLSearchParams(given)}`)
}

export const liveFeed = (control?: Control): Feed => {
  let lookNow = () => {}

  const nextTurn = async () => {
    await new Promise<void>((resolve) => setTimeout((lookNow = resolve), intervalMs))
    // A page that nobody sees costs the project nothing.
    if (document.hidden) await new Promise((resolve) => addEventListener("visibilitychange", resolve, { once: true }))
  }

  const follow: Feed["follow"] = async (show) => {
    let view: View = { now: 0 }
    // Times come from the journal's clock, which may be a server's.
    let ahead = 0
    for (; ; await nextTurn()) {
      const overdue = setTimeout(() => show((view = { ...view, problem: silent })), overdueMs)
      const answer = await get<Pulse>("pulse", { known: view.pulse?.version })
      clearTimeout(overdue)
      const problem = answer && isProblem(answer) ? answer : undefined
      const pulse = answer && !isProblem(answer) ? answer : view.pulse
      if (pulse && pulse !== view.pulse) ahead = pulse.now - Date.now()
      const now = Date.now() + ahead
      if (answer || view.problem || now - view.now > ageingMs) show((view = { pulse, now, problem }))
    }
  }

  const act = async (action: ActionRequest) => {
    const headers = { "Content-Type": "application/json" }
    const answer = await request<Acted>("act", { method: "POST", headers, body: JSON.stringify(action) })
    lookNow()
    return !answer || answer === silent || answer === stopped ? unconfirmed : answer
  }

  return {
    follow,
    ask: async <Name extends keyof Answers>(name: Name, query: Query) =>
      (await get<Answers[Name]>(name, query)) ?? silent,
    control: control && { ...control, act }
  }
}
