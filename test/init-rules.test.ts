import * as Either from "effect/Either"
import { describe, expect, it } from "vitest"
import { decisionFolders } from "../src/services/domain/intake/discovery.ts"
import { keyPrefixes } from "../src/services/domain/intake/lists/key-prefixes.ts"
import { readMappings } from "../src/services/domain/intake/mappings.ts"
import { selectGoals, selectGuidance } from "../src/services/domain/intake/selection.ts"

const holding = (...paths: Array<string>) => ({
  files: paths.map((path) => ({ path, size: 1, fingerprint: null })),
  skipped: []
})

describe("discovery", () => {
  it("reads every conventional folder that holds a decision", () => {
    const paths = ["adr/1.md", "docs/ADR/old/2.md", "docs/decisions/diagram.png", "docs/adrenaline/3.md"]
    expect(decisionFolders(paths)).toEqual(["adr", "docs/ADR"])
  })

  it("lets a feature's tasks choose its requirements and design", () => {
    const specs = holding(...["a", "b"].flatMap((name) => [`specs/${name}/requirements.md`, `specs/${name}/design.md`]))
    const goals = selectGoals(specs, ["specs/b/tasks.md"], false)
    expect(goals).toMatchObject({ entries: [{ path: "specs/b/requirements.md", role: "primary" }], choices: [] })
    expect(selectGuidance(specs, ["specs/b/tasks.md"], [], { pure: [], mixed: [] }).entries).toMatchObject([
      { path: "specs/b/design.md" }
    ])
    expect(selectGoals(specs, [], false)).toMatchObject({ entries: [], choices: [], notes: [expect.any(String)] })
    expect(selectGoals(specs, ["specs/*/tasks.md"], false)).toEqual({ entries: [], choices: [], notes: [] })
    expect(selectGoals(specs, [], true)).toMatchObject({ entries: [], choices: [] })
  })
})

describe("key prefixes", () => {
  it.each<[Record<string, Array<string>>, Record<string, string>]>([
    [{ "docs/tasks.md": ["1"] }, {}],
    [{ ".kiro/specs/search/tasks.md": [] }, { ".kiro/specs/search/tasks.md": "search" }],
    [{ "api/todo.md": ["1"], "web/todo.md": ["2"] }, {}],
    [
      { "api/todo.md": ["1"], "web/todo.md": ["1"] },
      { "api/todo.md": "api", "web/todo.md": "web" }
    ],
    [
      { "now.md": ["1"], "later.md": ["1"] },
      { "now.md": "now", "later.md": "later" }
    ],
    [
      { "a/x/tasks.md": [], "b/x/tasks.md": [] },
      { "a/x/tasks.md": "a-x-tasks.md", "b/x/tasks.md": "b-x-tasks.md" }
    ]
  ])("keep the IDs of %j apart", (keys, prefixes) => {
    expect(Object.fromEntries(keyPrefixes(new Map(Object.entries(keys))))).toEqual(prefixes)
  })
})

describe("mapping flags", () => {
  it("keep an equals sign in the user's own word", () => {
    expect(Either.getOrThrow(readMappings(["a=b=Planned"], ["title=x=y"]))).toEqual({
      status_map: { "a=b": "planned" },
      field_map: { title: "x=y" }
    })
  })

  it.each([
    [["parked"], [], "needs two words"],
    [["parked=asleep"], [], 'does not know "asleep"'],
    [["parked=ready", "parked=blocked"], [], "twice"],
    [["completed=planned"], [], "cannot redefine"],
    [[], ["colour=Hue"], 'does not know "colour"']
  ])("refuse %j %j", (statuses, fields, problem) => {
    expect(Either.getOrThrow(Either.flip(readMappings(statuses, fields))).message).toContain(problem)
  })
})
