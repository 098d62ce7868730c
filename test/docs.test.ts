import { existsSync, readdirSync, readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { expect, it } from "vitest"
import { repository } from "./support/project.ts"

const pages = [
  "README.md",
  "CONTRIBUTING.md",
  ...readdirSync(join(repository, "docs"), { recursive: true }).map((name) => `docs/${name}`)
]

const linksIn = (page) =>
  [...readFileSync(join(repository, page), "utf8").matchAll(/\[([^\]]+)\]\((?!\w+:)([^)#\s]+)[^)]*\)/g)].map(
    ([, text, target]) => ({ page, text, path: join(repository, dirname(page), target) })
  )

it("every link in the manual leads somewhere", () => {
  const links = pages.filter((page) => page.endsWith(".md")).flatMap(linksIn)
  expect(links.filter(({ path }) => !existsSync(path))).toEqual([])
})

it("every guarantee cites a test that is there", () => {
  const cited = linksIn("docs/guarantees.md").filter(({ path }) => path.endsWith(".ts"))
  expect(cited.length).toBeGreaterThan(40)
  expect(cited.filter(({ path, text }) => !readFileSync(path, "utf8").includes(text))).toEqual([])
})
