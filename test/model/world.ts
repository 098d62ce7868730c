// A project on disk: what people do to it by hand, and what its files hold, read without the product.
import Database from "better-sqlite3"
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { parse, parseDocument, stringify } from "yaml"

const heading = "# The plan. Keep this line.\n"
const goals = [{ id: "G", title: "Ship it", status: "active", success_criteria: ["It ships"] }]

/** The part of a model's state that the files can show. */
export const visible = (state) => ({
  items: state.items,
  sessions: Object.fromEntries(
    Object.entries(state.sessions).map(([agent, { work, status }]) => [agent, { work, status }])
  ),
  claims: Object.entries(state.claims)
    .map(([work, { agent, expires }]) => `${work} ${agent} ${expires}`)
    .sort(),
  parked: state.parked,
  checkpoints: state.checkpoints,
  questions: state.questions,
  notes: state.notes,
  runs: Object.entries(state.runs).map(([name, { work, purpose }]) => `${name} ${work} ${purpose}`),
  lastVerify: Object.fromEntries(Object.entries(state.lastVerify).map(([work, { passed }]) => [work, passed]))
})

export const createWorld = (folder, items) => {
  const root = join(folder, "project")
  const [ledger, marks] = [join(root, "work-ledger.yaml"), join(folder, "marks")]
  const epoch = Date.now()
  const work_items = items.map(({ id, status, criterion, next, needs }) => {
    return { id, title: id, status, goal: "G", acceptance: [criterion], next_action: next, depends_on: needs }
  })
  mkdirSync(root, { recursive: true })
  writeFileSync(ledger, heading + stringify({ goals, work_items }))
  writeFileSync(join(root, "source.txt"), "0")
  writeFileSync(marks, "")

  let parsed = {}
  const ledgerItems = () => {
    const text = readFileSync(ledger, "utf8")
    if (text === parsed.text) return parsed.items
    const listed = text.startsWith(heading) && text.endsWith("\n") && parse(text).work_items
    if (!listed) throw new Error(`The ledger is torn:\n${text}`)
    const items = listed.map(({ id, status, blocker = null, acceptance, next_action, depends_on = [] }) => {
      return { id, status, blocker, criterion: acceptance?.join(), next: next_action, needs: depends_on }
    })
    parsed = { text, items }
    return items
  }

  /** The connection does not linger, so that the product is the one to clean up after a kill. */
  const inJournal = (read) => {
    const database = new Database(join(root, ".awr/journal.db"), { readonly: true })
    const column = (sql, ...values) => database.prepare(sql).pluck().all(values)
    const records = (kind, only = "1") =>
      column(`SELECT body FROM records WHERE kind = ? AND ${only} ORDER BY created`, kind).map((it) => JSON.parse(it))
    try {
      return database.transaction(() => read({ column, records }))()
    } finally {
      database.close()
    }
  }

  const passed = ({ id, status }) => {
    if (status === "succeeded" || status === "failed") return status === "succeeded"
    const receipt = join(root, ".awr/executions", id, "result.json")
    return existsSync(receipt) ? JSON.parse(readFileSync(receipt, "utf8")).exit_code === 0 : null
  }

  const observe = ({ column, records }) => {
    const sessions = records("session")
    const executions = records("execution")
    const agentOf = (session) => sessions.find(({ id }) => id === session).agent_id
    const seen = {
      items: ledgerItems(),
      sessions: Object.fromEntries(sessions.map(({ agent_id, work, status }) => [agent_id, { work, status }])),
      claims: records("claim", "open")
        .map(({ work, session_id, expires_at }) => `${work} ${agentOf(session_id)} ${expires_at && expires_at - epoch}`)
        .sort(),
      parked: Object.fromEntries(records("parking", "open").map(({ work }) => [work, true])),
      checkpoints: records("checkpoint").map(({ work, agent_id, next_action, open_loops }) => {
        return { work, agent: agent_id, next: next_action, loops: open_loops }
      }),
      questions: records("wait").map(({ work, question, reply }) => ({ work, question, reply })),
      notes: column("SELECT summary FROM events WHERE type = 'model.note' ORDER BY revision"),
      runs: executions.filter((it) => !it.verifies).map(({ key, work, purpose }) => `${key} ${work} ${purpose}`),
      lastVerify: Object.fromEntries(executions.filter((it) => it.verifies).map((it) => [it.work, passed(it)]))
    }
    return { seen, revision: column("SELECT max(revision) FROM events")[0] }
  }

  return {
    root,
    marks,
    epoch,
    ledgerItems,
    observe: () => inJournal(observe),
    pendingWrites: () => inJournal(({ records }) => records("proposal", "open").length),
    isRunning: (name) => inJournal(({ records }) => records("execution", "open").some(({ key }) => key === name)),
    integrity: () => inJournal(({ column }) => column("PRAGMA integrity_check").join()),
    dispatches: () => readFileSync(marks, "utf8").split("\n").slice(0, -1),
    editSource: (text) => writeFileSync(join(root, "source.txt"), text),
    deleteIndex: () =>
      ["", "-wal", "-shm"].forEach((end) => rmSync(join(root, `.awr/index.db${end}`), { force: true })),
    editItem: (at, fields) => {
      const document = parseDocument(readFileSync(ledger, "utf8"))
      for (const [name, value] of Object.entries(fields)) document.setIn(["work_items", at, name], value)
      writeFileSync(ledger, document.toString())
    }
  }
}
