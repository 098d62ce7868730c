// The life of a project on a TODO.md: ticks, proofs, reviews, new tasks and notes, through races and kills.
import Database from "better-sqlite3"
import assert from "node:assert/strict"
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as model from "./checklist-rules.ts"
import { explain } from "./judge.ts"
import { agents } from "./operations.ts"

const heading = "# The plan\n\n"
const firstTitles = ["tax", "receipt", "rounding", "postage"]
const mostItems = 10
const refusals = ["InvalidTransition", "ClaimConflict", "EvidenceMissing", "SourceConflict", "NotFound"]
const byPerson = ["approve", "sendBack", "reopen"]

const argumentsOf = ({ kind, work, text }) =>
  ({
    start: ["start", work],
    stop: ["stop"],
    verify: ["verify"],
    done: ["done", "--check", "1=It works"],
    approve: ["review", work, "--approve"],
    sendBack: ["review", work, "--changes", text],
    reopen: ["work", "reopen", work, "--reason", text, "--next-action", text],
    add: ["add", text, "--request-key", text],
    note: ["note", text]
  })[kind]

/** What the files hold, read without the product. A proof beside an open task says nothing. */
const observe = (root) => {
  const textsIn = (folder, ending) =>
    (existsSync(join(root, folder)) ? readdirSync(join(root, folder)) : [])
      .filter((name) => name.endsWith(ending))
      .map((name) => readFileSync(join(root, folder, name), "utf8"))
  const text = readFileSync(join(root, "TODO.md"), "utf8")
  assert.match(text, /^# The plan\n\n(?:- \[[ x]\] T\d+ \w+\n)+$/, "The ledger is torn")
  const listed = [...text.matchAll(/\[(.)\] (T\d+) (\w+)/g)]
  const proofs = textsIn(".awr/proofs", ".json").map((it) => JSON.parse(it))

  const database = new Database(join(root, ".awr/journal.db"), { readonly: true })
  const open = database.prepare("SELECT body FROM records WHERE kind = ? AND open").pluck()
  const [claims, sessions, pending] = ["claim", "session", "proposal"].map((kind) =>
    open.all(kind).map((it) => JSON.parse(it))
  )
  assert.equal(database.pragma("integrity_check", { simple: true }), "ok")
  database.close()
  assert.deepEqual(pending, [], "A write is still pending after the next command")
  return {
    items: listed.map(([, mark, key, title]) => {
      const proof = mark === "x" ? proofs.find(({ task }) => task.key === key) : undefined
      return { title, ticked: mark === "x", filed: proof?.review.state ?? null }
    }),
    claims: claims
      .map(
        ({ work, session_id }) =>
          `${listed.find(([, , key]) => key === work)[3]} ${sessions.find(({ id }) => id === session_id).agent_id}`
      )
      .sort(),
    notes: textsIn(".awr/notes", ".md")
      .map((note) => /\bjob\d+\b/.exec(note)[0])
      .sort()
  }
}

export const playChecklist = async ({ folder, dice, operations, kills, workers, victim, count, log }) => {
  const { below, pick, percent, weighted } = dice
  const root = join(folder, "project")
  mkdirSync(root, { recursive: true })
  writeFileSync(join(root, "TODO.md"), heading + firstTitles.map((title, at) => `- [ ] T${at + 1} ${title}\n`).join(""))
  writeFileSync(join(root, "source.txt"), "0")
  let states = [model.initialState(firstTitles)]
  let [made, killed, serial] = [0, 0, 0]
  let retry
  const epoch = Date.now()
  const send = (worker, args, more) => worker.run({ args, cwd: root, now: epoch + 1000 * made, ...more })
  const succeed = async (...args) => assert.equal((await send(workers[0], args)).error, undefined)

  const nextOperation = (agent) => {
    const { items, sessions, notes } = states[0]
    const own = items.find(({ title }) => title === sessions[agent]?.work)
    const kind = weighted({
      ...{ approve: 2, sendBack: 2, reopen: 2, add: Number(items.length < mostItems), note: Number(notes.length < 20) },
      ...(own ? { start: 1, stop: 1, verify: own.passed ? 1 : 6, done: 6 } : { start: 8, done: 1 })
    })
    const sensible = items.filter(({ ticked }) => ticked === byPerson.includes(kind))
    const { title } = pick(sensible.length > 0 && percent(85) ? sensible : items)
    return { kind, agent, work: title, text: `job${++serial}` }
  }

  const call = async (operation, at) => {
    const isDue = at === 0 && killed < Math.min(kills, (kills * (made + 1)) / (operations * 0.9))
    const atLedger = ["done", "sendBack", "reopen", "add"].includes(operation.kind) && percent(50)
    const kill =
      isDue && model.predict(states[0], operation).answer === "ok"
        ? { step: 1 + below(atLedger ? 4 : 20), atLedger, fromOutside: percent(30) }
        : undefined
    const args = argumentsOf(operation)
    const agent = byPerson.includes(operation.kind) ? undefined : operation.agent
    const { out, error } = await send(kill ? victim : workers[at], args, { agent, kill })
    const answer = out ? "ok" : refusals.includes(error?.code) ? "refused" : error?.code
    log(`${agent ?? "person"}: awr ${args.join(" ")} →`, answer ?? "no answer", error?.message ?? "", kill ?? "")
    count("operations")
    count(`checklist ${operation.kind}: ${answer ?? "killed"}`)
    if (answer === undefined) {
      killed += 1
      count("kills")
      count("kills in mid-operation")
      if (percent(60)) retry = operation
    }
    return { operation, answer }
  }

  await succeed("init", "--accept", "--allow-writes", "--goal", "Ship it", "--verify", "true")
  const manifest = join(root, ".awr/project.toml")
  writeFileSync(manifest, readFileSync(manifest, "utf8").replace("[verify]\n", '$&review = "always"\n'))
  while (made < operations || killed < kills) {
    const offset = below(agents.length)
    const racers = percent(15) && !retry ? workers : workers.slice(0, 1)
    const round = racers.map((_, at) => retry ?? nextOperation(agents[(offset + at) % agents.length]))
    retry = undefined
    if (round.length > 1) count("races")
    const calls = await Promise.all(round.map(call))
    made += calls.length
    if (calls.some(({ answer }) => answer === undefined)) await succeed("work", "list")
    states = explain(states, calls, observe(root), false, model)
  }
}
