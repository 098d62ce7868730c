// Where other tools keep their tasks.

/** The parts of a Backlog.md folder that hold work or milestones. Its docs and decisions are not among them. */
export const backlogParts = ["tasks", "completed", "drafts", "milestones", "archive/tasks", "archive/drafts"]

/** Inside each tool's folder, in order of preference: beads and Task Master have both renamed or moved their file. */
export const trackerFiles = {
  ".beads": ["issues.jsonl", "beads.jsonl"],
  ".taskmaster": ["tasks/tasks.json", "tasks.json"],
  tasks: ["tasks.json"]
}

// A folder that is merely called backlog has neither the configuration nor files named like `task-7 - Title.md`.
const backlogFolder = /^\.?backlog(?=\/(?:config\.ya?ml|(?:tasks|completed|drafts)\/[a-z]+-[\d.]+ - [^/]*\.md)$)/i

/** spec-kit, Kiro and OpenSpec keep one list for each feature, in a folder under one of these. */
export const featureHomes = ["specs", ".kiro/specs", "openspec/changes"]

export const isFeatureList = (path: string) =>
  featureHomes.includes(/^(.+)\/(?!archive\/)[^/]+\/tasks\.md$/.exec(path.toLowerCase())?.[1] ?? "")

export const isArchivedChange = (path: string) => /^openspec\/changes\/archive\//i.test(path)

/** Together these are one project's work, so they are never rivals. */
export const trackerLedgers = (paths: ReadonlyArray<string>): ReadonlyArray<string> => {
  const firstOf = (...folders: ReadonlyArray<keyof typeof trackerFiles>) =>
    folders
      .flatMap((folder) => trackerFiles[folder].map((name) => `${folder}/${name}`))
      .find((path) => paths.includes(path)) ?? []
  return [
    ...new Set(paths.flatMap((path) => backlogFolder.exec(path)?.[0] ?? [])),
    firstOf(".beads"),
    firstOf(".taskmaster", "tasks"),
    ...paths.filter(isFeatureList)
  ].flat()
}

/** The scan does not enter what Git ignores, so there a tool's folder is known by its name alone. */
export const ignoredTrackers = (ignored: ReadonlyArray<string>) => [
  ...trackerLedgers(ignored),
  ...ignored.filter((path) => /^(?:\.?backlog|\.beads|\.taskmaster(?:\/tasks)?)\/$/.test(path))
]
