// Good input of each format, using as much of it as a few lines can.
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { repository } from "./project.ts"

const example = (path) => readFileSync(join(repository, "examples/orchard", path), "utf8")
const pretty = (value) => JSON.stringify(value, null, 2)

export const yamlLedgers = [
  example("work-ledger.yaml"),
  `defaults: &a { status: todo, tags: [x] }
milestones:
  - { id: M1, title: First, acceptance: [Out] }
tasks:
  CART-2:
    <<: *a
    name: "One" # note
    summary: |
      Two lines
      of text
    evidence: [{ locator: a.json }]
    subtasks:
      - id: S
        done: true
        depends_on: [{ id: B, required: false }]
  B: { title: 'Two', status: blocked, blocker: Rain, priority: 1, depends_on: CART-2 }
`,
  "development_status:\r\n  epic-1: backlog\r\n  CART-2: in-progress\r\n",
  "- id: CART-2\n  title: One\n  status: open\n  acceptance:\n  - text: Works\n"
]

const prose = `---
status: accepted
date: 2026-01-01
---
# Ship it {#ship status=active}

Status: accepted

## Success criteria

- It ships
- [ ] It is **fast**

## Rule {severity=hard scope=path value=src/**}

Never push. See [the notes](a.md).
`

const tasks = [
  { id: 7, title: "Seven", status: "pending", priority: "high", dependencies: [8, "7.1"], testStrategy: "Run it" },
  { id: 8, title: "Eight", status: "done", subtasks: [{ id: 1, title: "One", status: "done", dependencies: [2] }] }
]
const bead = (id, type) => ({
  ...{ id, title: id, status: "open", priority: 1, labels: ["x"], acceptance_criteria: "- Works", assignee: "ada" },
  dependencies: [{ type, depends_on_id: "b-1" }]
})

/** For each adapter: a file's path, and texts. */
export const sources = {
  "yaml-ledger-v1": ["work.yaml", yamlLedgers],
  "markdown-ledger-v1": [
    "tasks.md",
    [
      '# Plan\n\n| ID | Task | Status | Depends on | Acceptance |\n|-|-|-|-|-|\n| T1 | One | ✅ done | - | ["a"] |\n| T2 | **Two** | todo | T1, T3-T5 | a<br>b |\n',
      '## Phase 1\n\n- [x] T001 [P] One (depends on WEB-2)\n  - Acceptance: Works\n  - [ ] 1.1 Two <!-- awr: {"status": "blocked"} -->\n1. [ ] ~~Three~~\n\n### Task 2: Four\n\n**Status:** done\n'
    ]
  ],
  "backlog-md-v1": [
    "backlog/tasks/task-2 - B.md",
    [
      "---\nid: task-2\ntitle: Two\nstatus: To Do\nassignee: @ada\nlabels: [x]\ndependencies:\n  - task-1\nparent_task_id: task-1\n---\n## Description\n\nText\n\n## Acceptance Criteria\n<!-- AC:BEGIN -->\n- [ ] #1 It prints\n<!-- AC:END -->\n"
    ]
  ],
  "beads-jsonl-v1": [
    "issues.jsonl",
    [[bead("b-2", "blocks"), bead("b-3", "parent-child")].map((it) => JSON.stringify(it)).join("\n")]
  ],
  "taskmaster-json-v1": ["tasks.json", [pretty({ tasks }), pretty({ master: { tasks }, fix: { tasks: [tasks[0]] } })]],
  "json-ledger-v1": [
    "prd.json",
    [
      pretty({ userStories: [{ id: "US-1", title: "Weigh", passes: false, dependsOn: ["US-2"] }] }),
      pretty([{ description: "Print", steps: ["See it"], passes: true }])
    ]
  ],
  "markdown-tasks-v1": [
    "tasks/weigh.md",
    [
      "---\nid: T-1\nstatus: open\ndeps: [T-2]\n---\n# Weigh\n\n## Acceptance Criteria\n\n- [ ] It shows grams\n",
      "# T-2: Print\n\n**Status:** done\n"
    ]
  ],
  "markdown-heading-v1": ["GOALS.md", [prose]],
  "markdown-rules-v1": ["RULES.md", [prose, example("RULES.md")]],
  "markdown-directory-v1": ["adr/0001-a.md", [prose, example("docs/adr/0001-money-in-cents.md")]]
}

export const manifest = `[project]
name = "shop"
context_profile = "minimal"
authorized_roots = ["docs"]

[[sources]]
domain = "ledger"
role = "primary"
locator = "project://work.yaml"
adapter = "yaml-ledger-v1"

[sources.options]
key_prefix = "shop"
status_map = { parked = "blocked" }
field_map = { title = "name" }
`

const hooks = { Stop: [{ matcher: "", hooks: [{ type: "command", command: "make check" }] }], PreCompact: [] }
export const settings = {
  json: [pretty({ hooks, mcpServers: { db: { command: "db" } } }), JSON.stringify({ hooks }), "{}"],
  toml: [
    'model = "x" # mine\n[sandbox_workspace_write]\nwritable_roots = ["/mine"]\n\n[mcp_servers.db]\ncommand = "db"\n'
  ]
}

export const doubtful = [
  `password = "${"hunter".repeat(3)}"\nAuthorization: Bearer \${TOKEN}\nurl: https://ada:[redacted]@example.com/\n`,
  `export KEY=ghp_${"a1B2".repeat(9)}\n-----BEGIN PRIVATE ${"KEY"}-----\n{"api_key": "\\u0041b3"}\n`
]
