// Databases as a bad disk or a careless copy leaves them.
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { projectOf } from "./project.ts"

export const pageSize = 4096

export const damages = {
  "a garbage header": (bytes) => bytes.fill("garbage", 0, 100),
  "garbage in every page but the first": (bytes) => bytes.fill("garbage", pageSize),
  "its second half cut off": (bytes) => bytes.subarray(0, bytes.length / 2)
}

export const bytesOf = (project, file) => readFileSync(join(project.root, ".awr", file))

/** Gives the damaged bytes. */
export const damage = (project, file, how) => {
  const damaged = how(bytesOf(project, file))
  writeFileSync(join(project.root, ".awr", file), damaged)
  return damaged
}

export const underWay = async () => {
  const project = await projectOf({ id: "A" }, { id: "B", depends_on: ["A"] })
  await project.json("start", "A")
  await project.json("save", "--did", "Wrote the test", "--next", "Make it pass")
  return project
}

/** What a user would look at. None of it may depend on the index having survived. */
export const viewsOf = async (project) => [
  await project.text("status"),
  await project.text("search", "works"),
  await project.text("context", "compile", "--work", "A")
]
