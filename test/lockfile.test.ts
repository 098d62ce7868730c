import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { repository } from "./support/project.ts"

const { packages } = JSON.parse(readFileSync(join(repository, "package-lock.json"), "utf8"))

// better-sqlite3 says this of itself, but `npm ci` reads only the lockfile, and `npm install` drops the line from it.
it('keeps `"gypfile": false` on better-sqlite3, without which `npm ci` needs Python and make', () => {
  expect(packages["node_modules/better-sqlite3"].gypfile).toBe(false)
})

it("names no private registry", () => {
  expect(
    Object.values(packages).filter(({ resolved }) => resolved && !resolved.startsWith("https://registry.npmjs.org/"))
  ).toEqual([])
})
