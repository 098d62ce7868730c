// A PostgreSQL server of the suite's own, and clones that use it.
import { afterAll, beforeAll } from "vitest"
import { makePostgres } from "../support/postgres.ts"
import { ledgerOf, folderWith, projectAt, temporaryFolder } from "../support/project.ts"

export { freePort, password } from "../support/postgres.ts"

/** Runs for the tests of one file. */
export const usePostgres = () => {
  const server = makePostgres()
  beforeAll(server.create, 120_000)
  afterAll(async () => void (await server.remove()))
  return server
}

/** A repository with a committed manifest, whose journal is still a local one. */
export const originOf = async (...items) => {
  const origin = folderWith({ "work-ledger.yaml": ledgerOf(...items) })
  await origin.json("init", "--accept")
  origin.git("init", "--initial-branch=main")
  origin.git("add", "-A")
  origin.git("commit", "-m", "Plan")
  return origin
}

export const cloneOf = (origin, server, machine, root = temporaryFolder()) => {
  origin.git("clone", origin.root, root)
  return projectAt(root, { env: { AWR_JOURNAL: server.url, AWR_MACHINE: machine } })
}
