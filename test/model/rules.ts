// The rules of docs/lifecycle.md and completion.md, for one checkout. It imports nothing of the product.

export const initialState = (items) => ({
  now: 0,
  items,
  /** Each agent's latest session. */
  sessions: {},
  /** The unreleased claim on each item, whether or not its lease has run out. */
  claims: {},
  parked: {},
  checkpoints: [],
  questions: [],
  notes: [],
  runs: {},
  lastVerify: {},
  /** The criterion under which an item passed the gates. */
  verified: {},
  receipts: {},
  source: 0,
  /** The project has changed since a script last read its revision. */
  moved: false
})

class Refusal extends Error {}
const refuse = (code, when = true) => {
  if (when) throw new Refusal(code)
}

const itemOf = (s, work) => s.items.find(({ id }) => id === work) ?? refuse("NotFound")
export const isClosed = ({ status }) => status === "completed" || status === "cancelled"
const isStalled = ({ status, blocker }) => status === "blocked" || blocker !== null
const isFresh = ({ status }) => status === "planned" || status === "ready"
const waits = (s, { needs }) => needs.some((id) => itemOf(s, id).status !== "completed" || waits(s, itemOf(s, id)))
const isWorkable = (s, item) => !isClosed(item) && !isStalled(item) && !waits(s, item)
export const openQuestion = (s, work) => s.questions.find((it) => it.work === work && it.reply === null)
export const holderOf = (s, work) => ((s.claims[work]?.expires ?? Infinity) > s.now ? s.claims[work]?.agent : undefined)
const heldByOther = (s, work, agent) => (holderOf(s, work) ?? agent) !== agent
export const activeSession = (s, agent) => (s.sessions[agent]?.status === "active" ? s.sessions[agent] : undefined)
export const isReady = (s, item) =>
  isFresh(item) && isWorkable(s, item) && !holderOf(s, item.id) && !openQuestion(s, item.id)

const acting = (s, agent, work) => {
  const session = s.sessions[agent]
  refuse("ClaimConflict", session?.status === "interrupted" && holderOf(s, session.work) !== undefined)
  refuse("InvalidTransition", session?.status !== "active")
  refuse("ClaimConflict", work !== undefined && work !== session.work)
  return session
}
const ownItem = (s, agent) => {
  const { work } = acting(s, agent)
  refuse("ClaimConflict", heldByOther(s, work, agent))
  return itemOf(s, work)
}
const requireWorkable = (s, item) => {
  refuse("InvalidTransition", isClosed(item) || isStalled(item))
  refuse("DependencyBlocked", waits(s, item))
}
const release = (s, work) => Reflect.deleteProperty(s.claims, work)
const end = (s, agent, status, park) => {
  const { work } = Object.assign(s.sessions[agent], { status, read: null })
  if (s.claims[work]?.agent === agent) release(s, work)
  if (park) s.parked[work] = true
}
const take = (s, agent, work, lease) => {
  if (holderOf(s, work) !== agent || lease) s.claims[work] = { agent, expires: lease ? s.now + lease : null }
  Reflect.deleteProperty(s.parked, work)
}
const mark = (s, item, status, blocker = null) => {
  Object.assign(item, { status, blocker })
  s.verified[item.id] = status === "completed" ? item.criterion : null
}

const firstFree = (s) => {
  const free = s.items.filter((item) => isWorkable(s, item) && !holderOf(s, item.id) && !openQuestion(s, item.id))
  return free.find(({ id }) => s.parked[id]) ?? free[0] ?? refuse("NotFound")
}

const moves = {
  progress: { from: ["planned", "ready", "in_progress"], to: "in_progress", needs: ["claim", "ready", "answers"] },
  block: { from: ["in_progress"], to: "blocked", needs: ["claim", "answers"] },
  unblock: { from: ["blocked"], to: "in_progress", needs: ["ready", "answers"] },
  cancel: { from: ["planned", "ready", "in_progress", "blocked"], to: "cancelled", needs: [] },
  reopen: { from: ["completed", "cancelled"], to: "planned", needs: [] }
}

/** Each rule changes `s` and may return a detail of the answer. It calls `durable` wherever a kill may cut it short. */
const rules = {
  start(s, { agent, work, takeOver, redo }, durable) {
    const named = work && itemOf(s, work)
    if (redo && (isClosed(named) || isStalled(named))) {
      refuse("ClaimConflict", heldByOther(s, work, agent) && !takeOver)
      refuse("DependencyBlocked", waits(s, named))
      mark(s, named, "in_progress")
      durable()
    }
    const session = activeSession(s, agent)
    const present = session && itemOf(s, session.work)
    const own = present && !isClosed(present) && !heldByOther(s, present.id, agent) ? present : undefined
    const item = named ?? own ?? firstFree(s)
    if (item !== own && session) end(s, agent, "ended", own)
    const holder = holderOf(s, item.id)
    refuse("ClaimConflict", heldByOther(s, item.id, agent) && !takeOver)
    if (!holder || isClosed(item)) requireWorkable(s, item)
    // Taking over is a way of resuming, which passes on what is left of a lease.
    const expires = item !== own && holder ? s.claims[item.id].expires : null
    if (item !== own) {
      if (holder) end(s, holder, "interrupted")
      s.sessions[agent] = { work: item.id, status: "active", read: null }
    }
    take(s, agent, item.id, expires && expires - s.now)
    durable()
    if (isFresh(item) && isWorkable(s, item)) mark(s, item, "in_progress")
    durable()
    s.sessions[agent].read = item.criterion
    return item.id
  },
  save(s, { agent, text, open, close, ask }) {
    const { id: work } = ownItem(s, agent)
    const before = s.checkpoints.findLast((it) => it.work === work)?.loops ?? []
    refuse("InvalidInput", close > before.length)
    const loops = [...new Set([...before.filter((_, at) => at + 1 !== close), ...(open ? [open] : [])])]
    s.checkpoints.push({ work, agent, next: text, loops })
    if (ask && !s.questions.some((it) => it.work === work && it.question === text && it.reply === null))
      s.questions.push({ work, question: text, reply: null })
  },
  answer(s, { work, text }) {
    const question = openQuestion(s, work) ?? refuse("NotFound")
    question.reply = text
  },
  stop(s, { agent, as, text }) {
    const { work } = acting(s, agent)
    if (!as) return end(s, agent, "ended", !isClosed(itemOf(s, work)) && !heldByOther(s, work, agent))
    const item = ownItem(s, agent)
    refuse("InvalidTransition", isClosed(item))
    mark(s, item, as, as === "blocked" ? text : null)
    end(s, agent, "ended")
  },
  verify(s, { agent, passes }, durable) {
    const run = (s.lastVerify[ownItem(s, agent).id] = { passed: null, source: null })
    durable()
    run.passed = passes
    durable()
    run.source = s.source
    durable()
    refuse("RunFailed", !passes)
  },
  done(s, { agent, checked }) {
    const item = ownItem(s, agent)
    refuse("InvalidTransition", item.status === "blocked" || item.status === "cancelled")
    refuse("ClaimConflict", holderOf(s, item.id) !== agent)
    refuse("InvalidTransition", item.blocker !== null)
    refuse("DependencyBlocked", waits(s, item))
    refuse("InvalidTransition", openQuestion(s, item.id) !== undefined)
    refuse("SourceConflict", s.sessions[agent].read !== item.criterion)
    refuse("EvidenceMissing", !s.lastVerify[item.id]?.passed || s.lastVerify[item.id].source === null)
    refuse("SourceConflict", s.lastVerify[item.id].source !== s.source)
    refuse("EvidenceMissing", !checked)
    mark(s, item, "completed")
    end(s, agent, "ended")
  },
  move(s, { agent, work, action, text }) {
    const item = itemOf(s, work)
    const { from, to, needs } = moves[action]
    if (needs.includes("claim")) acting(s, agent, work)
    else refuse("ClaimConflict", heldByOther(s, work, agent) && activeSession(s, agent)?.work !== work)
    refuse("InvalidTransition", !from.includes(item.status))
    refuse("ClaimConflict", needs.includes("claim") && holderOf(s, work) !== agent)
    refuse("DependencyBlocked", needs.includes("ready") && waits(s, item))
    refuse("InvalidTransition", needs.includes("answers") && openQuestion(s, work) !== undefined)
    mark(s, item, to, { block: text, progress: item.blocker }[action])
    item.next = text
    if (action === "cancel") release(s, work)
  },
  claim(s, { agent, work, lease }) {
    const item = itemOf(s, work)
    acting(s, agent, work)
    refuse("ClaimConflict", heldByOther(s, work, agent))
    if (!holderOf(s, work)) requireWorkable(s, item)
    take(s, agent, work, lease)
  },
  release(s, { agent, work }) {
    acting(s, agent, itemOf(s, work).id)
    refuse("ClaimConflict", s.claims[work]?.agent !== agent)
    release(s, work)
  },
  edit(s, { agent, work, field, text }) {
    const item = itemOf(s, work)
    refuse("ClaimConflict", heldByOther(s, work, agent))
    refuse("InvalidInput", item[field] === text)
    refuse("InvalidTransition", field === "criterion" && item.status === "completed")
    item[field] = text
  },
  create(s, { work, needs, text }) {
    if (s.items.some(({ id }) => id === work)) refuse("MutationConflict")
    s.items.push({ id: work, status: "planned", blocker: null, criterion: text, next: text, needs })
  },
  run(s, { agent, name, purpose }) {
    const [earlier, latest] = [s.runs[name], s.sessions[agent]]
    if (earlier && latest) {
      refuse("MutationConflict", earlier.purpose !== purpose || earlier.work !== latest.work)
      return "repeated"
    }
    s.runs[name] = { work: ownItem(s, agent).id, purpose }
    return "dispatched"
  },
  note(s, { text }) {
    s.notes.push(text)
    return text
  }
}

export const isScripted = ({ kind }) => ["move", "claim", "release", "note"].includes(kind)

/** The answer to an operation, and the states that it passes through, from untouched to final. */
export const predict = (state, operation) => {
  const s = structuredClone(state)
  const states = [state]
  const { key, text, stale } = operation
  try {
    // The text of a request is its own, so it stands for the whole content.
    if (s.receipts[key]) {
      refuse("MutationConflict", s.receipts[key].text !== text)
      return { answer: s.receipts[key].answer, states }
    }
    refuse("RevisionConflict", isScripted(operation) && (stale === true || s.moved))
    const detail = rules[operation.kind](s, operation, () => states.push(structuredClone(s)))
    const answer = detail ? `ok ${detail}` : "ok"
    if (key) s.receipts[key] = { text, answer }
    return { answer, states: [...states, s] }
  } catch (refusal) {
    if (refusal instanceof Refusal) return { answer: refusal.message, states }
    throw refusal
  }
}
