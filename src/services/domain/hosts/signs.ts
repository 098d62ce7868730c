// How to tell that a project, or the machine that it is on, uses a host.
import type { Host } from "./known.ts"

export interface HostSigns {
  /** Files and folders at the project's root. AGENTS.md is no sign, since every host reads it. */
  readonly inProject: ReadonlyArray<string>
  readonly programs: ReadonlyArray<string>
  /** Its folder under the user's home, for a host that is not on the PATH, as a desktop app is not. */
  readonly inHome: string
}

export const hostSigns: Readonly<Record<Host, HostSigns>> = {
  codex: { inProject: [".codex"], programs: ["codex"], inHome: ".codex" },
  claude: { inProject: ["CLAUDE.md", ".claude"], programs: ["claude"], inHome: ".claude" },
  gemini: { inProject: ["GEMINI.md", ".gemini"], programs: ["gemini"], inHome: ".gemini" },
  copilot: {
    inProject: [".github/copilot-instructions.md", ".github/hooks"],
    programs: ["copilot"],
    inHome: ".copilot"
  },
  opencode: {
    inProject: [".opencode", "opencode.json", "opencode.jsonc"],
    programs: ["opencode"],
    inHome: ".config/opencode"
  },
  cursor: { inProject: [".cursor", ".cursorrules"], programs: ["cursor-agent", "cursor"], inHome: ".cursor" }
}
