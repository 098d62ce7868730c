#!/usr/bin/env node
// A stand-in for beads' `bd`, whose database does not run in the tests. It takes only the commands and flags that AWR
// uses, each as in cmd/bd of beads 1.0.5, and keeps its issues in .beads/stand-in.db.
const fs = require("node:fs")
const { parseArgs } = require("node:util")

const fields = {
  status: "status",
  title: "title",
  description: "description",
  acceptance: "acceptance_criteria",
  type: "issue_type"
}
const text = { type: "string" }
const flagsOf = {
  update: Object.fromEntries([...Object.keys(fields), "priority", "set-labels"].map((flag) => [flag, text])),
  export: { output: text, "include-memories": { type: "boolean" } }
}
const [command, ...args] = process.argv.slice(2)
const { values, positionals } = parseArgs({
  args,
  allowPositionals: true,
  options: { sandbox: { type: "boolean" }, ...flagsOf[command] }
})

const fail = (message) => {
  console.error(message)
  process.exit(1)
}
const parse = (jsonl) =>
  jsonl
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line))
const print = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("")

const database = ".beads/stand-in.db"
if (!fs.existsSync(database)) fail("Error: no beads database found")
const records = new Map(parse(fs.readFileSync(database, "utf8")).map((record) => [record.id ?? record.key, record]))
const issue = (id) => records.get(id) ?? fail(`Error: no issue found matching "${id}"`)
const [first] = positionals

const commands = {
  update: () => {
    for (const [flag, field] of Object.entries(fields)) if (flag in values) issue(first)[field] = values[flag]
    if (values.priority) issue(first).priority = Number(values.priority)
    if ("set-labels" in values) issue(first).labels = values["set-labels"].split(",").filter(Boolean).sort()
  },
  close: () => {
    const isOpen = ({ type, depends_on_id }) => type === "blocks" && issue(depends_on_id).status !== "closed"
    if (issue(first).dependencies?.some(isOpen)) fail(`cannot close ${first}: blocked by open issues`)
    issue(first).status = "closed"
  },
  reopen: () => (issue(first).status = "open"),
  dep: () => {
    const [verb, issue_id, depends_on_id] = positionals
    const others = (issue(issue_id).dependencies ?? []).filter((link) => link.depends_on_id !== depends_on_id)
    const added = { add: [{ issue_id, depends_on_id: issue(depends_on_id).id, type: "blocks" }], remove: [] }[verb]
    issue(issue_id).dependencies = [...others, ...added]
  },
  import: () => {
    for (const record of parse(fs.readFileSync(first === "-" ? 0 : first, "utf8"))) records.set(record.id, record)
  },
  export: () => {
    const isExported = ({ _type }) => _type !== "memory" || values["include-memories"]
    fs.writeFileSync(values.output, print([...records.values()].filter(isExported)))
  }
}
commands[command]()
fs.writeFileSync(database, print([...records.values()]))
fs.appendFileSync(".beads/calls.log", `${[command, ...args].join(" ")}\n`)
