// The files that a context names: a feature's documents, and the rules that a project keeps for agents.
import { isMarkdown } from "./references.ts"

/** In reading order, which is also the order in which they are searched for a cited ID. */
const roles = [
  "requirements?|bugfix|需求",
  "spec|specification",
  "prd",
  "proposal",
  "plan",
  "design|architecture|设计",
  "data[-_]model",
  "research",
  "quickstart"
].map((names) => new RegExp(`(?<![a-z])(?:${names})(?![a-z])`))

/** What is left of a name without its role: `prd-login.md` and `tasks-prd-login.md` both leave "login". */
const subjectOf = (name: string) =>
  [...roles, /\.[a-z]+$/, /tasks?|todo|implementation|technical|tech|product|任务|文档|^\d{1,2}(?=[-_.])/g]
    .reduce((rest, word) => rest.replace(word, ""), name.toLowerCase())
    .replace(/[^\p{L}\p{N}]/gu, "")

const roleOf = (name: string) => roles.findIndex((role) => role.test(name.toLowerCase()))

/** Of the names in a list's folder, those that describe the same feature. */
export const companionsAmong = (names: ReadonlyArray<string>, list: string) =>
  names
    .filter((name) => name !== list && isMarkdown(name) && roleOf(name) >= 0)
    .filter((name) => ["", subjectOf(list)].includes(subjectOf(name)))
    .sort((a, b) => roleOf(a) - roleOf(b))

export const holdsRequirements = (name: string) => [0, 1, 2].includes(roleOf(name))

/** Hosts load these two themselves, so they are never quoted. */
export const isHostFile = (path: string) => /(^|\/)(AGENTS|CLAUDE)\.md$/i.test(path)

/** Each is a file, or a folder of them. */
export const ruleFilePlaces = [
  "AGENTS.md",
  "CLAUDE.md",
  ".claude/CLAUDE.md",
  ".claude/rules",
  "GEMINI.md",
  ".cursorrules",
  ".cursor/rules",
  ".github/copilot-instructions.md",
  ".github/instructions",
  ".kiro/steering",
  ".specify/memory/constitution.md",
  "memory/constitution.md",
  "openspec/project.md",
  "openspec/AGENTS.md",
  "openspec/config.yaml",
  ".windsurfrules",
  ".windsurf/rules",
  ".clinerules",
  ".roorules",
  ".roo/rules",
  ".junie/guidelines.md",
  ".amazonq/rules",
  ".trae/rules"
]
