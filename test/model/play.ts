// One project's life: rounds of one call, or of several at once, each held to the model.
import assert from "node:assert/strict"
import { setTimeout as sleep } from "node:timers/promises"
import { isDeepStrictEqual } from "node:util"
import { agreeingWithList, checkDispatches, explain } from "./judge.ts"
import { agents, answerOf, argumentsOf, nextOperation } from "./operations.ts"
import { initialState, predict } from "./rules.ts"
import { createWorld } from "./world.ts"

const firstItems = [[], [], ["W-1"], [], ["W-3"], []].map((needs, at) => {
  return { id: `W-${at + 1}`, status: "ready", blocker: null, criterion: "It works", next: "Begin", needs }
})

/** About how many points each kind of operation can be killed at. */
const steps = { start: 24, stop: 20, done: 28, move: 20, edit: 18, create: 20, verify: 16, run: 14 }

export const play = async ({ folder, dice, operations, kills, detach, workers, victim, count, log }) => {
  const { below, pick, percent } = dice
  const world = createWorld(folder, firstItems)
  let states = [initialState(firstItems)]
  let [made, killed, serial, revision] = [0, 0, 0, 0]
  let retry
  const [keyed, dispatched] = [[], []]
  const send = (worker, args, more) => worker.run({ args, cwd: world.root, now: world.epoch + states[0].now, ...more })
  const succeed = async (...args) => {
    const { out, error } = await send(workers[0], args)
    assert.equal(error, undefined)
    return out
  }

  const byHand = () => {
    const [at, text] = [below(states[0].items.length), `hand ${++serial}`]
    const status = pick(["ready", "ready", "planned", "in_progress", "blocked", "completed", "cancelled"])
    const kind = dice.weighted({ "clock advances": 4, "ledger edits": 4, "source edits": 1, "index deletions": 1 })
    const change = percent(70) ? { status, blocker: null } : { criterion: text }
    const { criterion, ...fields } = change
    log(kind, ...(kind === "ledger edits" ? [states[0].items[at].id, change] : []))
    count(`by hand: ${kind}`)
    if (kind === "index deletions") world.deleteIndex()
    if (kind === "source edits") world.editSource(text)
    if (kind === "ledger edits")
      world.editItem(at, { ...fields, next_action: text, ...(criterion && { acceptance: [criterion] }) })
    states = structuredClone(states)
    for (const state of states) {
      if (kind === "clock advances") state.now += 60_000
      if (kind === "source edits") state.source = serial
      if (kind !== "ledger edits") continue
      Object.assign(state.items[at], change, { next: text })
      state.moved = true
    }
  }

  const chooseRound = () => {
    const offset = below(agents.length)
    const make = (at) =>
      nextOperation(dice, states[0], {
        agent: agents[(offset + at) % agents.length],
        text: `t${++serial}`,
        keyed,
        detach
      })
    const first = retry ?? make(0)
    retry = undefined
    if (!percent(12)) return [first]
    const rivals = workers.slice(1).map((_, at) => make(at + 1))
    if (first.key || first.kind === "run") return [first, first]
    if (first.kind === "start")
      return [first, ...rivals.map(({ agent }) => ({ ...first, agent }))].filter(isAgentsFirst)
    return [first, ...rivals].filter(isAgentsFirst)
  }
  const isAgentsFirst = ({ agent }, at, all) => all.findIndex((other) => other.agent === agent) === at

  /** Kills are spread over the project's life, and aimed at calls that have something to write. */
  const doomOf = (operation) => {
    if (operation.detached || killed >= Math.min(kills, (kills * (made + 1)) / (operations * 0.9))) return undefined
    const path = predict(states[0], operation).states
    const fromOutside = percent(30)
    if (!isDeepStrictEqual(path[0].items, path.at(-1).items) && percent(70))
      return { step: 1 + below(4), atLedger: true, fromOutside }
    return path.length > 1 && percent(50) ? { step: 1 + below(steps[operation.kind] ?? 5), fromOutside } : undefined
  }

  const call = async (operation, at) => {
    const kill = at === 0 ? doomOf(operation) : undefined
    const args = argumentsOf(operation, { revision, marks: world.marks })
    const reply = await send(kill ? victim : workers[at], args, { agent: operation.agent, kill })
    const answer = reply.out || reply.error ? answerOf(operation, reply) : undefined
    log(
      `${operation.agent}: awr ${args.join(" ")} →`,
      answer ?? "no answer",
      reply.error?.message ?? "",
      reply.killed ? kill : ""
    )
    count("operations")
    count(`${operation.kind}: ${answer?.split(" ")[0] ?? "killed"}`)
    if (operation.key) keyed.push(operation)
    if (answer === "ok dispatched") dispatched.push(operation.name)
    if (answer === "ok dispatched" && operation.detached) {
      count("detached runs")
      for (let tries = 0; world.isRunning(operation.name); tries++, await sleep(50))
        assert.ok(tries < 2400, `${operation.name} never ended`)
    }
    if (reply.killed) count("kills")
    if (answer === undefined) {
      killed += 1
      count("kills in mid-operation")
      if (kill.fromOutside) count("kills in mid-operation, from outside")
      if (percent(60)) retry = operation
    }
    return { operation, answer }
  }

  revision = (await succeed("init", "--accept"), await succeed("work", "list")).project_revision
  while (made < operations || killed < kills) {
    if (percent(10)) byHand()
    const round = chooseRound()
    if (round.length > 1) {
      log(`${round.length} at once:`)
      count("races")
    }
    const calls = await Promise.all(round.map(call))
    made += calls.length

    const cutShort = calls.some(({ answer }) => answer === undefined)
    if (cutShort) {
      world.ledgerItems()
      if (world.pendingWrites() > 0) count("kills that left a pending ledger write")
      if (percent(15)) world.deleteIndex()
    }
    const list = cutShort || percent(5) ? await succeed("work", "list") : undefined
    if (cutShort) assert.equal(world.pendingWrites(), 0, "A write is still pending after the next command")
    const now = world.observe()
    states = explain(states, calls, now.seen, calls.length > 1 && now.revision > revision)
    if (list) states = agreeingWithList(states, list.items)
    checkDispatches(world.dispatches(), states[0], dispatched)
    revision = now.revision
  }
  assert.equal(world.integrity(), "ok")
  count("commands dispatched", world.dispatches().length)
}
