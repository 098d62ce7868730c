// What the agents try next, and its command line. The state only steers the choice towards operations that get somewhere.
import { createHash } from "node:crypto"
import { activeSession, isClosed, isScripted } from "./rules.ts"

export const agents = ["ada", "bo", "cy", "di"]
const mostItems = 9

export const diceOf = (seed) => {
  let rolls = 0
  const below = (count) => createHash("sha256").update(`${seed}/${rolls++}`).digest().readUInt32BE() % count
  const pick = (list) => list[below(list.length)]
  return {
    below,
    pick,
    percent: (chance) => below(100) < chance,
    weighted: (weights) => pick(Object.entries(weights).flatMap(([name, weight]) => Array(weight).fill(name)))
  }
}

const anyone = { start: 3, take: 6, answer: 3, move: 5, edit: 2, create: 1, note: 2, retry: 2 }
const idle = { ...anyone, start: 14, take: 14, save: 2, stop: 1, verify: 1, done: 1, claim: 1, run: 1 }
const busy = { ...anyone, save: 10, stop: 4, verify: 5, done: 3, claim: 5, release: 1, run: 4 }
const sensibleMove = { completed: "reopen", cancelled: "reopen", blocked: "unblock" }

/** `text` is unique to this operation, and `keyed` holds the earlier ones that had a request key. */
export const nextOperation = (dice, state, { agent, text, keyed, detach }) => {
  const { below, pick, percent } = dice
  const own = activeSession(state, agent)?.work
  const item = pick(state.items)
  const mine = own && percent(85) ? own : item.id
  const key = percent(50) ? `key-${text}` : undefined
  const script = { key, stale: percent(5) }
  const makers = {
    start: () => ({}),
    take: () => ({ kind: "start", work: item.id, takeOver: percent(35), redo: percent(isClosed(item) ? 70 : 30) }),
    save: () => ({
      open: percent(35) ? `loop ${below(5)}` : undefined,
      close: percent(30) ? 1 + below(2) : undefined,
      ask: percent(10)
    }),
    answer: () => ({ work: state.questions.find(({ reply }) => reply === null)?.work ?? item.id }),
    stop: () => ({ as: pick([undefined, undefined, "blocked", "cancelled"]) }),
    verify: () => ({ passes: percent(85) }),
    done: () => ({ checked: percent(92) }),
    move: () => {
      const sensible = percent(75) && sensibleMove[item.status]
      const action = sensible || pick(["progress", "progress", "block", "unblock", "cancel", "reopen"])
      return { ...script, action, work: sensible ? item.id : mine }
    },
    claim: () => ({ ...script, work: mine, lease: pick([undefined, 60_000, 60_000, 180_000]) }),
    release: () => ({ ...script, work: mine }),
    edit: () => ({ key, work: percent(50) ? mine : item.id, field: pick(["next", "criterion"]) }),
    create: () => ({
      key,
      work: state.items.length < mostItems ? `W-${state.items.length + 1}` : item.id,
      needs: percent(30) ? [item.id] : []
    }),
    run: () => ({
      name: `run-${Math.max(0, Object.keys(state.runs).length - pick([0, 0, 0, 1, 1, 2]))}`,
      purpose: percent(90) ? "build" : "deploy",
      detached: detach && percent(3)
    }),
    note: () => ({ ...script, key: `key-${text}` }),
    retry: () => {
      const earlier = keyed.length > 0 ? pick(keyed.slice(-8)) : { kind: "note" }
      return state.receipts[earlier.key] && percent(25) ? { kind: "note", key: earlier.key } : earlier
    }
  }
  const provable = own && state.lastVerify[own]?.passed && state.lastVerify[own].source === state.source
  const kind = dice.weighted(own ? { ...busy, ...(provable && { done: 12 }) } : idle)
  return { kind, agent, text, ...makers[kind]() }
}

const flags = (values) =>
  Object.entries(values).flatMap(([name, value]) =>
    value === true ? [`--${name}`] : value === undefined || value === false ? [] : [`--${name}`, `${value}`]
  )

export const argumentsOf = (operation, { revision, marks }) => {
  const { kind, work, text, key, stale, ...it } = operation
  const [words, options, command = []] = {
    start: [["start", ...(work ? [work] : [])], { "take-over": it.takeOver, redo: it.redo }],
    save: [["save"], { next: text, "open-loop": it.open, "close-loop": it.close, ask: it.ask && text }],
    answer: [["answer", work, text], {}],
    stop: [["stop"], { blocked: it.as === "blocked" && text, cancel: it.as === "cancelled" }],
    verify: [["verify"], {}, ["--", "sh", "-c", `exit ${it.passes ? 0 : 1}`]],
    done: [["done"], { check: it.checked && "1=It works" }],
    move: [["work", it.action, work], { reason: text, "next-action": text, blocker: it.action === "block" && text }],
    claim: [["work", "claim", work], { "ttl-ms": it.lease }],
    release: [["work", "release", work], {}],
    edit: [["work", "edit", work], { [it.field === "next" ? "next-action" : "acceptance"]: text, accept: true }],
    create: [
      ["work", "create"],
      {
        id: work,
        title: work,
        goal: "G",
        acceptance: text,
        "next-action": text,
        "depends-on": it.needs?.[0],
        accept: true
      }
    ],
    run: [
      ["execution", "run"],
      { key: it.name, purpose: it.purpose, wait: !it.detached },
      ["--", "sh", "-c", 'echo "$0" >>"$1"', it.name, marks]
    ],
    note: [["event", "append"], { type: "model.note", summary: text }]
  }[kind]
  const expected = isScripted(operation) && revision - Number(stale === true)
  return [...words, ...flags({ ...options, "request-key": key, "expected-revision": expected }), ...command]
}

/** The product's reply, in the words of `predict`. */
export const answerOf = ({ kind }, { out, error }) => {
  if (error) return error.code
  if (kind === "start") return `ok ${out.work.external_key}`
  if (kind === "run") return `ok ${out.repeated ? "repeated" : "dispatched"}`
  return kind === "note" ? `ok ${out.event.summary}` : "ok"
}
