// What a project holds, read without AWR, in a form that two runs of one command have in common.
import Database from "better-sqlite3"
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs"
import { dirname, join, relative } from "node:path"

export const ledger = "work-ledger.yaml"

const pathsUnder = (root) =>
  readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(root, join(entry.parentPath, entry.name)))
    .sort()

const isStaged = (path) => path.endsWith(".awr-tmp")

/** A kill just after a new file is linked into place leaves it a second name, until the next write to that folder. */
export const strayFiles = ({ root }) =>
  pathsUnder(root).filter((path) => isStaged(path) && statSync(join(root, path)).nlink === 1)

/** Gives the function that puts every file back as it is now. */
export const keepFiles = ({ root }) => {
  const kept = pathsUnder(root).map((path) => [join(root, path), readFileSync(join(root, path))])
  return () => {
    for (const name of readdirSync(root)) rmSync(join(root, name), { recursive: true })
    for (const [path, bytes] of kept) {
      mkdirSync(dirname(path), { recursive: true })
      writeFileSync(path, bytes)
    }
  }
}

const columnOf = (root, file, text) => {
  if (!existsSync(join(root, file))) return []
  const database = new Database(join(root, file))
  try {
    return database.pragma("user_version", { simple: true }) === 0 ? [] : database.prepare(text).pluck().all()
  } finally {
    database.close()
  }
}

const eventsOf = (root) => columnOf(root, ".awr/journal.db", "SELECT type FROM events ORDER BY revision")

/** These differ with the way that a write took, not with what it did. */
const isIncidental = (type) => /^(source\.|proposal\.(?!recovered)|execution\.running)/.test(type)

/** A key that a failed write reserved is not given out again. */
const withoutIds = (text) =>
  text
    .replace(/\b(?:[0-9A-HJKMNP-TV-Z]{26}|[0-9a-f]{32,64}|[0-9a-f-]{36}|(?:TASK|task)-\d+|\d{13})\b/g, "ID")
    .replace(/(revision\W+)\d+/gi, "$1N")

const textsOf = (project, wanted) =>
  Object.fromEntries(
    pathsUnder(project.root)
      .filter(wanted)
      .map((path) => [withoutIds(path), withoutIds(project.read(path))])
  )

const isUsers = (path) => !isStaged(path) && !/^\.awr\/(?!project\.toml|intake\/|\.gitignore)|^\.git\//.test(path)

/** The user's files, the events in order, and the records that are open. */
export const stateOf = (project) => ({
  files: textsOf(project, isUsers),
  events: eventsOf(project.root).filter((type) => !isIncidental(type)),
  open: columnOf(
    project.root,
    ".awr/journal.db",
    "SELECT kind || ' ' || ifnull(work, '') FROM records WHERE open ORDER BY 1"
  )
})

/** All that the next command depends on. Most faults leave what an earlier one left, and need no second recovery. */
export const remainsOf = (project) =>
  JSON.stringify([
    textsOf(project, (path) => !/\.db(-wal|-shm)?$/.test(path)),
    eventsOf(project.root),
    columnOf(project.root, ".awr/index.db", "SELECT seen FROM sources UNION ALL SELECT standing FROM work")
  ])
