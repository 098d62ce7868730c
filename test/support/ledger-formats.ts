// The same small project in each format that AWR writes: "Buy seeds" is done, and "Dig beds" and "Sow beans" are open.
import { chmodSync, copyFileSync } from "node:fs"
import { delimiter, join } from "node:path"
import { folderWith, repository, temporaryFolder } from "./project.ts"

const json = (value) => `${JSON.stringify(value, null, 2)}\n`

const backlogTask = (number, title, status) => [
  `backlog/tasks/task-${number} - ${title.replace(" ", "-")}.md`,
  `---\nid: TASK-${number}\ntitle: ${title}\nstatus: ${status}\nassignee: []\ncreated_date: '2025-01-01 10:00'\nlabels: []\ndependencies: []\n---\n`
]

const taskFile = (number, title, status) => [
  `tasks/T-${number}.md`,
  `---\nid: T-${number}\ntitle: ${title}\nstatus: ${status}\n---\n\nSome words about it.\n`
]

/** `row` gets an item's number, its title and the format's word for its status. */
const rows = (done, open, row) => [row(1, "Buy seeds", done), row(2, "Dig beds", open), row(3, "Sow beans", open)]

const issues = rows("closed", "open", (number, title, status) =>
  JSON.stringify({ _type: "issue", id: `garden-a${number}`, title, status, priority: 2, issue_type: "task" })
).join("\n")

/** `P1` is the format's word for that priority, and `lacks` the fields that it has no place for. */
export const ledgerFormats = {
  checklist: {
    marksProgress: false,
    ledger: "TODO.md",
    files: { "TODO.md": `# Tasks\n\n${rows("x", " ", (_, title, mark) => `- [${mark}] ${title}\n`).join("")}` }
  },
  table: {
    ledger: "TODO.md",
    files: {
      "TODO.md": [
        "# Tasks\n\n| ID | Title | Status | Priority | Depends on | Acceptance | Tags | Parent |\n|---|---|---|---|---|---|---|---|\n",
        ...rows("done", "todo", (number, title, word) => `| T-${number} | ${title} | ${word} | P2 | | | | |\n`)
      ].join("")
    }
  },
  "narrow table": {
    ledger: "TODO.md",
    files: {
      "TODO.md": [
        "# Tasks\n\n| ID | Title | Status |\n|---|---|---|\n",
        ...rows("done", "todo", (number, title, word) => `| T-${number} | ${title} | ${word} |\n`)
      ].join("")
    }
  },
  "heading tasks": {
    ledger: "TODO.md",
    files: {
      "TODO.md": `# Tasks\n${rows("done", "todo", (number, title, word) => `\n## T-${number}: ${title}\n\nStatus: ${word}\n`).join("")}`
    }
  },
  "plain bullets": {
    marksProgress: false,
    ledger: "TODO.md",
    files: { "TODO.md": "# Tasks\n\n## Done\n\n- Buy seeds\n\n## To do\n\n- Dig beds\n- Sow beans\n" }
  },
  "task files": { ledger: "tasks", files: Object.fromEntries(rows("done", "todo", taskFile)) },
  "JSON feature list": {
    marksProgress: false,
    ledger: "feature_list.json",
    files: {
      "feature_list.json": json(
        rows(true, false, (_, description, passes) => ({ category: "functional", description, steps: [], passes }))
      )
    }
  },
  YAML: {
    ledger: "work-ledger.yaml",
    files: {
      "work-ledger.yaml": `work_items:\n${rows("completed", "planned", (number, title, word) => `  - id: T-${number}\n    title: ${title}\n    status: ${word}\n`).join("")}`
    }
  },
  "Backlog.md": {
    ledger: "backlog",
    P1: "high",
    lacks: ["next_action"],
    files: {
      "backlog/config.yml": 'project_name: "Garden"\nstatuses: ["To Do", "In Progress", "Done"]\n',
      ...Object.fromEntries(rows("Done", "To Do", backlogTask))
    }
  },
  "Task Master": {
    ledger: ".taskmaster/tasks/tasks.json",
    P1: "high",
    lacks: ["next_action", "tags"],
    files: {
      ".taskmaster/tasks/tasks.json": json({
        master: {
          tasks: rows("done", "pending", (id, title, status) => ({
            ...{ id, title, description: title, details: "", testStrategy: "" },
            ...{ status, dependencies: [], priority: "medium", subtasks: [] }
          })),
          metadata: { taskCount: 3, completedCount: 1 }
        }
      })
    }
  },
  beads: {
    ledger: ".beads/issues.jsonl",
    lacks: ["next_action"],
    files: { ".beads/issues.jsonl": `${issues}\n`, ".beads/stand-in.db": `${issues}\n` }
  }
}

/** A PATH on which `bd` is the stand-in. */
const pathWithBd = () => {
  const folder = temporaryFolder()
  copyFileSync(join(repository, "test/support/bd.cjs"), join(folder, "bd"))
  chmodSync(join(folder, "bd"), 0o755)
  return folder + delimiter + process.env.PATH
}

export const projectIn = async ({ files, ledger }, ...flags) => {
  const project = folderWith(files).with({ env: ledger.startsWith(".beads") ? { PATH: pathWithBd() } : {} })
  await project.json("init", "--accept", "--ledger", ledger, ...flags)
  // YAML is the one format that is written unless its owner says otherwise.
  if (ledger.endsWith(".yaml") && flags.length === 0)
    project.edit(".awr/project.toml", 'adapter = "yaml-ledger-v1"', 'adapter = "yaml-ledger-v1"\nwrite = false')
  return project
}

export const writableProject = (format) => projectIn(format, "--allow-writes")
