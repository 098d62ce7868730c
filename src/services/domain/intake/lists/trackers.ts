// Where other tools keep their tasks.
import { posix } from "node:path"
import type { AdapterName, Source } from "../../sources/manifest.ts"

/** The parts of a Backlog.md folder that hold work or milestones. Its docs and decisions are not among them. */
export const backlogParts = ["tasks", "completed", "drafts", "milestones", "archive/tasks", "archive/drafts"]

/** Inside each tool's folder, in order of preference: beads and Task Master have both renamed or moved their file. */
export const trackerFiles = {
  ".beads": ["issues.jsonl", "beads.jsonl"],
  ".taskmaster": ["tasks/tasks.json", "tasks.json"],
  tasks: ["tasks.json"]
}

export const backlogRootSettings = "backlog.config.yml"

/** Backlog.md itself reads this setting from its line, without a YAML parser. */
export const backlogFolderIn = (settings: string) => {
  const folder = /^backlog_?directory:[ \t]*["']?([^"'\r\n#]+)/im.exec(settings)?.[1]
  return folder && posix.normalize(folder.trim()).replace(/\/$/, "")
}

/** Where a source's tool may keep the settings that bear on it, best first. */
export const settingsFiles = ({ adapter, path }: Pick<Source, "adapter" | "path">): ReadonlyArray<string> => {
  if (adapter === "backlog-md-v1") return [backlogRootSettings, `${path}/config.yml`, `${path}/config.yaml`]
  const home = adapter === "taskmaster-json-v1" ? /^(?:.+\/)?\.taskmaster\//.exec(path)?.[0] : undefined
  return home === undefined ? [] : [posix.join(home, "state.json")]
}

/** Spec Kit, Kiro and OpenSpec keep one list for each feature. */
export const featurePatterns = ["specs", ".kiro/specs", "openspec/changes"].map((home) => `${home}/*/tasks.md`)

export interface ToolList {
  readonly path: string
  readonly adapter: AdapterName
}

// A folder that is merely called backlog has neither the configuration nor files named like `task-7 - Title.md`.
const backlogFolder =
  /^(?:.+\/)?\.?backlog(?=\/config\.ya?ml$)|^.+?(?=\/(?:tasks|completed|drafts)\/[a-z]+-[\d.]+ - [^/]*\.md$)/i

/** The tool's list that a file belongs to, if its place says so. */
export const toolListOf = (path: string): ToolList | undefined => {
  const backlog = /\/archive\//.test(path) ? undefined : backlogFolder.exec(path)?.[0]
  if (backlog !== undefined) return { path: backlog, adapter: "backlog-md-v1" }
  if (/(?:^|\/)\.beads\/(?:issues|beads)\.jsonl$/.test(path)) return { path, adapter: "beads-jsonl-v1" }
  if (/(?:^|\/)\.taskmaster\/(?:tasks\/)?tasks\.json$/.test(path)) return { path, adapter: "taskmaster-json-v1" }
  const [, home, name] =
    /^((?:.+\/)?(?:specs|openspec\/changes(?=\/)))\/(?:archive\/(?=.+\/))?[^/]+\/(tasks?\.md)$/i.exec(path) ?? []
  return home === undefined ? undefined : { path: `${home}/*/${name}`, adapter: "markdown-ledger-v1" }
}

export const newerPlaceOf = (path: string) =>
  path.replace(/beads\.jsonl$/, "issues.jsonl").replace(/(?<=\.taskmaster)\/tasks\.json$/, "/tasks/tasks.json")

/** Since version 1.0.5, beads exports its database only when asked. */
export const lacksBeadsExport = (paths: ReadonlyArray<string>) =>
  paths.some((path) => path.startsWith(".beads/")) &&
  !paths.some((path) => toolListOf(path)?.adapter === "beads-jsonl-v1")

export const beadsExportNote =
  "This project uses beads, but has no export for AWR to read. Make one: bd export -o .beads/issues.jsonl"

/** The scan does not enter what Git ignores, so there a tool's folder is known by its name alone. */
export const isToolFolder = (path: string) => /^(?:\.?backlog|\.beads|\.taskmaster(?:\/tasks)?)\/$/.test(path)
