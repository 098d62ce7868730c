// The same tasks in each one-file format.
const word = ({ done }) => (done ? "done" : "todo")
const box = ({ done }) => (done ? "[x]" : "[ ]")
const each = (tasks, write, gap = "") => tasks.map(write).join(gap)
const json = (value) => `${JSON.stringify(value, null, 2)}\n`

export const formats = {
  checklist: {
    path: "TODO.md",
    adapter: "markdown-ledger-v1",
    hasNoIds: true,
    write: (tasks) => `# Tasks\n\n${each(tasks, (it) => `- ${box(it)} ${it.title}\n`)}\nThat is all.\n`
  },
  table: {
    path: "TODO.md",
    adapter: "markdown-ledger-v1",
    write: (tasks) =>
      `# Tasks\n\n| ID | Task | Status |\n|---|---|---|\n${each(tasks, (it) => `| T-${it.n} | ${it.title} | ${word(it)} |\n`)}`
  },
  headings: {
    path: "TODO.md",
    adapter: "markdown-ledger-v1",
    write: (tasks) => `# Tasks\n\n${each(tasks, (it) => `## T-${it.n}: ${it.title}\n\nStatus: ${word(it)}\n`, "\n")}`
  },
  YAML: {
    path: "work-ledger.yaml",
    adapter: "yaml-ledger-v1",
    write: (tasks) =>
      `work_items:\n${each(tasks, (it) => `  - id: T-${it.n}\n    title: ${it.title}\n    status: ${word(it)}\n`)}`
  },
  JSON: {
    path: "tasks.json",
    adapter: "json-ledger-v1",
    write: (tasks) => json({ tasks: tasks.map((it) => ({ id: `T-${it.n}`, title: it.title, status: word(it) })) })
  },
  "Task Master": {
    path: ".taskmaster/tasks/tasks.json",
    adapter: "taskmaster-json-v1",
    write: (tasks) =>
      json({
        master: {
          tasks: tasks.map(({ n, title, done }) => ({ id: n, title, status: done ? "done" : "pending", subtasks: [] }))
        }
      })
  }
}
