import { readdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import { temporaryFolder } from "./project.ts"

/** Deletes every runtime file. */
export const wipe = ({ root }) => {
  const runtime = readdirSync(join(root, ".awr")).filter((name) => name !== "project.toml")
  for (const name of runtime) rmSync(join(root, ".awr", name), { recursive: true })
}

export const backUp = async (project) =>
  (await project.json("runtime", "backup", "--to", temporaryFolder())).backup.path
