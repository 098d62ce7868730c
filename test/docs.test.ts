import { existsSync, readdirSync, readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { expect, it } from "vitest"
import { repository } from "./support/project.ts"

const pages = [
  "README.md",
  "CHANGELOG.md",
  "CONTRIBUTING.md",
  ...readdirSync(join(repository, "docs"), { recursive: true }).map((name) => `docs/${name}`)
]

const linksIn = (page) =>
  [...readFileSync(join(repository, page), "utf8").matchAll(/\[([^\]]+)\]\((?!\w+:)([^)#\s]*)(?:#([^)]+))?\)/g)].map(
    ([, text, target, anchor]) => ({
      page,
      text,
      anchor,
      path: join(repository, target ? join(dirname(page), target) : page)
    })
  )

const anchorsIn = (path) =>
  [...readFileSync(path, "utf8").matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-")
  )

it("every link in the manual leads somewhere", () => {
  const links = pages.filter((page) => page.endsWith(".md")).flatMap(linksIn)
  expect(links.filter(({ path }) => !existsSync(path))).toEqual([])
  expect(links.filter(({ path, anchor }) => anchor && !anchorsIn(path).includes(anchor))).toEqual([])
})

it("the README leads to every page", () => {
  const linked = linksIn("README.md").map(({ path }) => path)
  const others = pages.filter((page) => page.endsWith(".md") && page !== "README.md")
  expect(others.filter((page) => !linked.includes(join(repository, page)))).toEqual([])
})

it("every guarantee cites a test that is there", () => {
  const cited = linksIn("docs/internals/guarantees.md").filter(({ path }) => path.endsWith(".ts"))
  expect(cited.length).toBeGreaterThan(40)
  expect(cited.filter(({ path, text }) => !readFileSync(path, "utf8").includes(text))).toEqual([])
})
