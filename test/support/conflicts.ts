// Real Git conflicts in a project.
import { expect } from "vitest"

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
