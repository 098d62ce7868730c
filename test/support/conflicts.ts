// Real Git conflicts in a project.
import { expect } from "vitest"
import { folderWith } from "./project.ts"

const commit = (project, message) => {
  project.git("add", "-A")
  project.git("commit", "--allow-empty", "-m", message)
}

/** Commits the project, makes each change on a branch of its own, and runs a Git command that must stop at a conflict. */
export const conflict = (project, ours, theirs, command = ["merge", "other"]) => {
  project.git("init", "--initial-branch=main")
  commit(project, "Base")
  project.git("checkout", "-b", "other")
  theirs(project)
  if (command[0] === "stash") project.git("stash")
  else commit(project, "Theirs")
  project.git("checkout", "main")
  ours(project)
  commit(project, "Ours")
  expect(() => project.git(...command)).toThrow()
  expect(project.git("ls-files", "--unmerged")).not.toBe("")
}

export const manifest = (path, adapter, write = true) =>
  `[project]\nname = "Merge"\n\n[[sources]]\ndomain = "ledger"\nrole = "primary"\npath = "${path}"\nadapter = "${adapter}"\n${write ? "write = true\n" : ""}`

export const writing = (path, text) => (project) => project.write(path, text)

/** A project whose ledger is in conflict. `source` is what the manifest names. */
export const inConflict = ({ path, adapter, source = path, write: _, ...options }, [base, ours, theirs]) => {
  const project = folderWith({
    ".awr/project.toml": manifest(source, adapter, options.writable),
    ...(base !== undefined && { [path]: base }),
    ...options.files
  })
  conflict(project, writing(path, ours), writing(path, theirs), options.command)
  return project
}

export const task = (n, title, done = false) => ({ n, title, done })
export const accept = ["source", "resolve", "--accept"]
export const list = (...marks) => marks.map((mark) => `- [${mark[0]}] ${mark.slice(1)}\n`).join("")
export const ticks = [list(" Paint", " Feed"), list("xPaint", " Feed"), list(" Paint", "xFeed")]
export const ticked = list("xPaint", "xFeed")
