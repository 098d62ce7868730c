// A committed .awr/.gitignore is absent on older branches. Git's own list of exclusions holds on all of them.
import * as fs from "node:fs"
import { dirname, join, posix } from "node:path"
import type { Repository } from "../../services/Git.ts"
import { findBlock, lineEndOf, rejoin, withBlock } from "../../services/domain/setup/marked-block.ts"
import { runtimePatterns } from "../../services/domain/sources/manifest.ts"
import { staged } from "../files/staging.ts"
import { isGitFolder } from "./repository.ts"

// The file is read byte for byte, so that lines in any encoding stay as they are.
const asBytes = (text: string) => Buffer.from(text).toString("latin1")

const folderPattern = ({ prefix }: Repository) => asBytes(posix.join("/", prefix, ".awr").replace(/[\\*?[]/g, "\\$&"))

const blockName = (repository: Repository) => `runtime files in ${folderPattern(repository)}`

/** Gives whether the file now is as `edit` wants it. A sandbox may deny the write. */
const editExclusions = (repository: Repository, edit: (text: string) => string) => {
  const file = join(repository.common, "info", "exclude")
  try {
    const stats = fs.statSync(file, { throwIfNoEntry: false })
    const before = stats ? fs.readFileSync(file, "latin1") : ""
    const after = edit(before)
    if (after === before) return true
    if (!isGitFolder(repository.common)) return false
    if (stats) fs.accessSync(file, fs.constants.W_OK)
    else fs.mkdirSync(dirname(file), { recursive: true })
    const target = stats ? fs.realpathSync(file) : file
    staged(target, Buffer.from(after, "latin1"), stats?.mode ?? 0o666, (temporary) => fs.renameSync(temporary, target))
    return true
  } catch {
    return false
  }
}

export const hideRuntimeFiles = (repository: Repository) =>
  editExclusions(repository, (text) => {
    const name = blockName(repository)
    const patterns = runtimePatterns.map((pattern) => folderPattern(repository) + pattern)
    return repository.prefix.includes("\n") || findBlock(text, name) ? text : withBlock(text, name, patterns)
  })

export const unhideRuntimeFiles = (repository: Repository) =>
  editExclusions(repository, (text) => {
    const block = findBlock(text, blockName(repository))
    return block ? rejoin(block.head, block.tail, lineEndOf(text)) : text
  })
