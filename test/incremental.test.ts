import Sqlite from "better-sqlite3"
import * as fc from "effect/FastCheck"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { runLength } from "./support/length.ts"
import { folderWith, ledgerOf, projectWith } from "./support/project.ts"

const tablesOf = (project) => {
  const index = new Sqlite(join(project.root, ".awr/index.db"))
  const all = (query) => index.prepare(query).all()
  try {
    const [{ state }] = all("SELECT state FROM sources WHERE state ->> 'domain' = 'ledger'")
    const { freshness, fault } = JSON.parse(state)
    // An unreadable source keeps its last good facts, which a fresh index never had.
    if (freshness !== "fresh") return { fault }
    return {
      state: JSON.parse(state),
      facts: all("SELECT kind, key, position, place, hash, title, status, outline, body FROM facts ORDER BY kind, key"),
      links: all("SELECT key, relation, target FROM links JOIN facts ON id = fact ORDER BY 1, 2, 3"),
      found: all("SELECT key FROM words JOIN facts ON facts.id = words.rowid WHERE words MATCH 'pear' ORDER BY key"),
      work: all("SELECT key, rank, position, status, queue, executable, standing FROM work ORDER BY key"),
      overview: JSON.parse(all("SELECT overview FROM survey")[0].overview)
    }
  } finally {
    index.close()
  }
}

const numbers = Array.from({ length: 60 }, (_, at) => at)
const needs = (at) => (at % 3 === 0 ? [] : [`W${at - 1}`])

const formats = {
  "work-ledger.yaml": {
    text: ledgerOf(...numbers.slice(0, 8).map((at) => ({ id: `W${at}`, depends_on: needs(at) }))),
    lines: [
      "    summary: A pear",
      "    priority: P0",
      "  - id: NEW\n    status: ready",
      "  - { id: W2, status: done }",
      "",
      "# pear",
      "    tags: &t [pear]",
      "    paths: *t",
      "milestones: [{ id: M }]",
      '    owner: "open',
      "    blocker: |+\n      pear\n",
      "    summary: password = hunter22"
    ]
  },
  "tasks.md": {
    text: `# Tasks\n\n| ID | Task | Status | Depends on | Notes |\n|-|-|-|-|-|\n${numbers.map((at) => `| W${at} | Do W${at} | ready | ${needs(at)} | ${"words ".repeat(40)} |\n`).join("")}`,
    lines: [
      "| NEW | A pear | todo | W1 | |",
      "",
      "## More",
      "```",
      "- [ ] Pick a pear",
      "| ID | Task | Status |\n|-|-|-|"
    ]
  }
}

it("one changed row of a long table gives the index of a fresh parse", async () => {
  const rows = Array.from({ length: 110 }, (_, at) => `| W${at} | Do W${at} | ready | ${needs(at)} | Note ${at} |\n`)
  const project = await projectWith({
    "tasks.md": `# Tasks\n\n| ID | Task | Status | Depends on | Notes |\n|-|-|-|-|-|\n${rows.join("")}`
  })
  const others = Object.fromEntries(
    [".awr/project.toml", ".awr/intake/GOALS.md"].map((path) => [path, project.read(path)])
  )
  const pieces = () => {
    const index = new Sqlite(join(project.root, ".awr/index.db"))
    const names = index.prepare("SELECT name FROM pieces").pluck().all()
    index.close()
    return names.join()
  }
  const edits = [
    ["Do W105 | ready", "Do W105 | done", "row"],
    ["Note 106", "A pear, 梨", "row"],
    ["Do W107 | ready | W106", "Do W107 | ready | W1", "file"],
    ["Do W108", "Peel W108", "file"],
    ["Note 109", "Note | 109", "file"],
    ["Note | 109", "Note 109", "file"],
    ["Do W104 | ready", "Do W104 | odd", "file"]
  ]
  for (const [from, to, reread] of edits.slice(0, runLength({ short: 1, long: edits.length }))) {
    const before = pieces()
    project.edit("tasks.md", from, to)
    const fresh = folderWith({ ...others, "tasks.md": project.read("tasks.md") })
    for (const it of [project, fresh]) await it.json("source", "list")
    expect(tablesOf(project), to).toEqual(tablesOf(fresh))
    expect(pieces() === before ? "row" : "file", to).toBe(reread)
  }
})

describe.each(Object.entries(formats))("any run of edits to %s", (path, { text, lines }) => {
  const swaps = [
    ["ready", "done"],
    ["ready", "in_progress"],
    ["done", "ready"],
    ["Do", "Peel a pear:"],
    ["Do", "Peel a pear"],
    ["W1", "W7"],
    ["ready", "odd"]
  ]
  const place = fc.noBias(fc.integer({ min: 0, max: 1000 }))
  const edit = fc.oneof(
    { weight: 3, arbitrary: fc.record({ at: place, insert: fc.constantFrom(...lines) }) },
    { weight: 4, arbitrary: fc.record({ at: place, swap: fc.constantFrom(...swaps) }) },
    { weight: 1, arbitrary: fc.record({ at: place }) },
    { weight: 1, arbitrary: fc.record({ at: fc.constant(1000), insert: fc.constantFrom(...lines) }) }
  )
  const applied = (before, { at, insert, swap }) => {
    const all = before.split("\n")
    const line = Math.floor((at / 1000) * (all.length - 1))
    if (swap)
      return [
        ...all.slice(0, line),
        all
          .slice(line)
          .join("\n")
          .replace(...swap)
      ].join("\n")
    return all.toSpliced(line, insert === undefined ? 1 : 0, ...(insert === undefined ? [] : [insert])).join("\n")
  }

  it("indexed piece by piece gives the index of a fresh parse", async () => {
    const runs = Number(
      process.env.AWR_TEST_RUNS ?? runLength(path.endsWith(".md") ? { short: 1, long: 3 } : { short: 2, long: 10 })
    )
    for (const edits of fc.sample(fc.array(edit, { minLength: 7, maxLength: 7 }), { seed: 5, numRuns: runs })) {
      const project = await projectWith({ [path]: text })
      const others = {
        ".awr/project.toml": project.read(".awr/project.toml"),
        ...(path.endsWith(".md") && { ".awr/intake/GOALS.md": project.read(".awr/intake/GOALS.md") })
      }
      for (const step of edits) {
        const before = project.read(path)
        project.write(path, applied(before, step))
        const fresh = folderWith({ ...others, [path]: project.read(path) })
        const [{ code }] = [await project.run("source", "list"), await fresh.run("source", "list")]
        expect(tablesOf(project), project.read(path)).toEqual(tablesOf(fresh))
        if (code === 0) continue
        project.write(path, before)
        await project.run("source", "list")
      }
    }
  })
})
