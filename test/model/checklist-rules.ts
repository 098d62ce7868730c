// The rules of docs/proof.md for a writable TODO.md, where all work is held for review. It imports nothing of the product.

/** `review` is the verdict that counts, and `filed` the one in the proof file. */
export const newItem = (title) => ({ title, ticked: false, review: null, filed: null, passed: false })

export const initialState = (titles) => ({ items: titles.map(newItem), sessions: {}, notes: [], receipts: {} })

class Refusal extends Error {}
const refuse = (when) => {
  if (when) throw new Refusal()
}

const itemOf = (s, work) => s.items.find(({ title }) => title === work) ?? refuse(true)
const ownItem = (s, agent) => itemOf(s, s.sessions[agent]?.work)
const tickedItem = (s, work) => {
  refuse(!itemOf(s, work).ticked)
  return itemOf(s, work)
}
const end = (s, agent) => Reflect.deleteProperty(s.sessions, agent)

/** Each rule changes `s`, and calls `durable` wherever a kill may cut it short. */
const rules = {
  start(s, { agent, work }, durable) {
    refuse(itemOf(s, work).ticked)
    refuse(Object.entries(s.sessions).some(([holder, session]) => holder !== agent && session.work === work))
    if (s.sessions[agent]?.work !== work) s.sessions[agent] = { work, hasRead: false }
    durable()
    s.sessions[agent].hasRead = true
  },
  stop(s, { agent }) {
    ownItem(s, agent)
    end(s, agent)
  },
  verify(s, { agent }, durable) {
    ownItem(s, agent).passed = false
    durable()
    ownItem(s, agent).passed = true
  },
  done(s, { agent }) {
    const item = ownItem(s, agent)
    refuse(!item.passed || !s.sessions[agent].hasRead)
    Object.assign(item, { ticked: true, review: "waiting", filed: "waiting" })
    end(s, agent)
  },
  approve(s, { work }) {
    const item = tickedItem(s, work)
    Object.assign(item, { review: "approved", filed: item.filed && "approved" })
  },
  sendBack(s, { work }) {
    Object.assign(tickedItem(s, work), { ticked: false, review: null, filed: null })
  },
  reopen(s, { work }, durable) {
    const item = tickedItem(s, work)
    // The proof goes first, so that no clone takes the work for verified any longer.
    item.filed = null
    durable()
    Object.assign(item, { ticked: false, review: null })
  },
  add(s, { text }) {
    if (!s.receipts[text]) s.items.push(newItem(text))
    s.receipts[text] = true
  },
  note(s, { text }) {
    s.notes = [...new Set([...s.notes, text])].sort()
  }
}

/** The answer to an operation, and the states that it passes through, from untouched to final. */
export const predict = (state, operation) => {
  const s = structuredClone(state)
  const states = [state]
  try {
    rules[operation.kind](s, operation, () => states.push(structuredClone(s)))
    return { answer: "ok", states: [...states, s] }
  } catch (refusal) {
    if (refusal instanceof Refusal) return { answer: "refused", states }
    throw refusal
  }
}

/** The part of a state that the files can show. */
export const visible = ({ items, sessions, notes }) => ({
  items: items.map(({ title, ticked, filed }) => ({ title, ticked, filed })),
  claims: Object.entries(sessions)
    .map(([agent, { work }]) => `${work} ${agent}`)
    .sort(),
  notes
})
