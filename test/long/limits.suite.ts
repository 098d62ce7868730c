import { truncateSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { folderWith } from "../support/project.ts"

const many = (line) => Array.from({ length: 200_001 }, (_, at) => line(at)).join("\n")
const bomb = Array.from(
  { length: 12 },
  (_, at) => `a${at}: &a${at} [${Array(9).fill(at === 0 ? "x" : `*a${at - 1}`)}]`
).join("\n")

it.each([
  ["work_item_limit", "TODO.md", () => many((at) => `- [ ] Task ${at}`)],
  ["work_item_limit", "tasks.md", () => `| Task | Status |\n|---|---|\n${many((at) => `| T${at} | todo |`)}`],
  ["work_item_limit", "ledger.yaml", () => `work_items:\n${many((at) => `  - id: W${at}`)}`],
  ["work_item_limit", "ledger.yaml", () => `work_items:\n${many((at) => `  W${at}: todo`)}`],
  ["alias", "ledger.yaml", () => `${bomb}\nwork_items:\n  - { id: A, tags: *a11 }`],
  ["nesting", "ledger.yaml", () => `work_items:\n  - { id: A, x: ${"[".repeat(50_000)}${"]".repeat(50_000)} }`],
  ["size_limit", "TODO.md", () => ""]
])("input past the %s in %s is refused by name, in a 400 MiB heap", async (name, path, content) => {
  const project = folderWith({ [path]: content() })
  if (name === "size_limit") truncateSync(join(project.root, path), 64 * 1024 * 1024 + 1)
  const { code, error } = await project
    .with({ env: { NODE_OPTIONS: "--max-old-space-size=400" } })
    .spawn("init", "--accept", "--json")
  expect([code, error.details.rule]).toEqual([1, expect.stringContaining(name)])
})
