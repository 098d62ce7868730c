// Every host. Its settings load only for an install, since they bring two parsers.
import type { Headless, HostSetup } from "../../services/ClientHooks.ts"
import type { Client } from "../../services/domain/hosts/conversations.ts"
import type { Host } from "../../services/domain/hosts/known.ts"
import type { Wiring } from "../../services/domain/setup/managed-files.ts"
import { claude } from "./claude/dialect.ts"
import { codex } from "./codex/dialect.ts"
import { copilot } from "./copilot/dialect.ts"
import { cursor } from "./cursor/dialect.ts"
import { blockStop, nestedContext, type Dialect } from "./dialect.ts"
import { gemini } from "./gemini/dialect.ts"
import { opencode } from "./opencode/dialect.ts"

interface HostEntry {
  readonly dialect: Dialect
  readonly settings: () => Promise<{ readonly setup: (wiring: Wiring) => HostSetup }>
  readonly headless?: () => Promise<{ readonly headless: Headless }>
}

export const hosts: Record<Host, HostEntry> = {
  codex: {
    dialect: codex,
    settings: () => import("./codex/settings.ts"),
    headless: () => import("./codex/headless.ts")
  },
  claude: {
    dialect: claude,
    settings: () => import("./claude/settings.ts"),
    headless: () => import("./claude/headless.ts")
  },
  gemini: {
    dialect: gemini,
    settings: () => import("./gemini/settings.ts"),
    headless: () => import("./gemini/headless.ts")
  },
  copilot: {
    dialect: copilot,
    settings: () => import("./copilot/settings.ts"),
    headless: () => import("./copilot/headless.ts")
  },
  opencode: {
    dialect: opencode,
    settings: () => import("./opencode/settings.ts"),
    headless: () => import("./opencode/headless.ts")
  },
  cursor: { dialect: cursor, settings: () => import("./cursor/settings.ts") }
}

const byHand: Record<Exclude<Client, Host>, Dialect> = {
  kimi: {
    contextEvents: ["UserPromptSubmit"],
    limit: {},
    withContext: (_event, context) => context,
    withoutContext: ""
  },
  generic: {
    contextEvents: ["SessionStart", "PostCompact", "UserPromptSubmit"],
    limit: {},
    withContext: nestedContext,
    withoutContext: JSON.stringify({ continue: true }),
    sendBack: blockStop
  }
}

export const dialectOf = (client: Client) =>
  client === "kimi" || client === "generic" ? byHand[client] : hosts[client].dialect
