// Loaded into a real awr process with --require. It shifts the clock, or steps in before one write of the process.
const { execFileSync } = require("node:child_process")
const fs = require("node:fs")
const { basename } = require("node:path")
const Database = require("better-sqlite3")

const { shiftMs = 0, killAt, log, meddle } = JSON.parse(process.env.FAULT)

const realNow = Date.now
Date.now = () => realNow() + shiftMs

const { appendFileSync } = fs
let count = 0
let busy = false
const step = (name) => {
  if (busy) return
  busy = true
  if (log) appendFileSync(log, `${name}\n`)
  if (count++ === killAt) process.kill(process.pid, "SIGKILL")
  if (meddle?.before === name) {
    meddle.before = undefined
    execFileSync(meddle.command[0], meddle.command.slice(1), {
      env: { ...process.env, NODE_OPTIONS: "" },
      stdio: "pipe"
    })
  }
  busy = false
}

for (const name of ["writeFileSync", "chmodSync", "renameSync", "linkSync", "rmSync"]) {
  const real = fs[name]
  fs[name] = (path, ...rest) => {
    // Removing what is not there changes nothing.
    if (name !== "rmSync" || fs.existsSync(path)) step(name)
    const result = real(path, ...rest)
    if (name === "renameSync") step(`renamed ${basename(rest[0])}`)
    return result
  }
}

const { prepare } = Database.prototype
Database.prototype.prepare = function (text) {
  if (text === "COMMIT") step(`COMMIT ${this.name.endsWith("index.db") ? "index" : "journal"}`)
  return prepare.call(this, text)
}
