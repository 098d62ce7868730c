// The folders that Backlog.md makes while it changes a task, or chooses the ID of a new one.
import { join, posix } from "node:path"
import { idIn } from "../../../services/domain/planning/keys.ts"
import type { WorkFact } from "../../../services/domain/sources/facts.ts"
import type { LedgerText } from "../patcher.ts"

export const taskLock = (ledger: LedgerText, { external_key }: WorkFact): string => {
  const name = idIn(ledger, external_key)
    .toLowerCase()
    .replace(/[^\w.-]+/g, "-")
  return posix.join(ledger.path, ".locks", `task-${name}`)
}

export const creationLock = ({ path, gitFolder }: LedgerText): string =>
  gitFolder === undefined ? posix.join(path, ".locks/create") : join(gitFolder, "backlog.md/locks/create")
