// Machine and path do not tell clones apart: each CI job may clone afresh into the same folder on "the same" host.
import { randomUUID } from "node:crypto"
import { existsSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { sha256 } from "../../services/domain/hash.ts"
import { ignoreAll } from "../../services/domain/sources/manifest.ts"
import { makeRoomFor, refuseLinks } from "../files/own-files.ts"

/** The folder comes into being whole, so of several first commands one wins and all read its seed. */
const plant = (folder: string, seed: string) => {
  const staged = join(`${folder}-${seed}`, ".gitignore")
  const mode = makeRoomFor(staged)
  try {
    writeFileSync(staged, ignoreAll, { mode })
    writeFileSync(join(dirname(staged), seed), "", { mode })
    renameSync(dirname(staged), folder)
  } catch (cause) {
    rmSync(dirname(staged), { recursive: true, force: true })
    if (!existsSync(folder)) throw cause
  }
}

/** `name` is such as `laptop#3fa9c1d2`. Before `init` nothing may be written, so `keep` is called again at the end. */
export const cloneAt = (machine: string, root: string, isInitialized: () => boolean) => {
  const folder = refuseLinks(join(root, ".awr", "clone"))
  const fresh = randomUUID()
  const keep = () => void (!existsSync(folder) && isInitialized() && plant(folder, fresh))
  keep()
  const seed = (existsSync(folder) && readdirSync(folder).sort().at(-1)) || fresh
  return { name: `${machine}#${sha256(`${root}\0${seed}`).slice(0, 8)}`, keep }
}
