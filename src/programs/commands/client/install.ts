import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { flag, optional, text } from "../../../services/domain/fields.ts"
import { Host, knownHosts } from "../../../services/domain/hosts/known.ts"
import { Texts } from "../../../services/domain/sources/facts.ts"
import { lines, next } from "../../../services/domain/text/layout.ts"
import { shellWord } from "../../../services/domain/text/wording.ts"
import { FileChange, isWritten } from "../../core/hosts/steps.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { changeLines } from "../../views/file-changes.ts"

// It brings two parsers, which the other client commands should not pay for.
const settingsModule = Effect.promise(() => import("../../core/hosts/settings.ts"))

const client = optional(Host, "The host (codex)")
const accept = flag("Make the changes; without it they are only shown")

const clientInstall = defineOperation({
  name: "client install",
  description: "Preview adding AWR's hooks and MCP server to a host's project settings, and add them with --accept",
  cli: { example: "awr client install --client codex --accept" },
  input: Schema.Struct({
    client,
    work: text("Tie each new conversation to this work item (default: it follows the work that it starts)"),
    writable_root: flag("Let Codex's sandbox write the journal's folder (default: if that is outside this checkout)"),
    insist: flag("Also send an agent back once when it stops with unsaved work"),
    absolute: flag("Name Node and AWR by their paths on this machine, for a host that lacks your PATH"),
    accept
  }).pipe(
    Schema.filter(
      ({ client = "codex", writable_root }) => !writable_root || client === "codex" || "--writable-root is for Codex"
    )
  ),
  output: Schema.Struct({
    ok: Schema.Boolean,
    state: Schema.Literal("preview", "installed"),
    client: Host,
    files: Schema.Array(FileChange),
    commands: Schema.Struct({ awr: Texts, mcp: Texts }),
    writable_root: Schema.NullOr(Schema.Struct({ path: Schema.String, written: Schema.Boolean })),
    notes: Texts,
    trust: Schema.String,
    /** Only an event from the host proves that, and `client show` reports it. */
    activation_verified: Schema.Literal(false)
  }),
  handler: Effect.fnUntraced(function* ({ client = "codex", ...input }) {
    return {
      ok: true,
      state: input.accept ? "installed" : "preview",
      client,
      ...(yield* (yield* settingsModule).install({ ...input, client })),

      activation_verified: false
    } as const
  }),
  render: (
    { state, client, files, commands, writable_root: root, notes, trust },
    { work, writable_root, insist, absolute }
  ) => {
    const flags = `${work ? ` --work ${shellWord(work)}` : ""}${writable_root ? " --writable-root" : ""}${insist ? " --insist" : ""}${absolute ? " --absolute" : ""}`
    const pending = state === "preview" && files.some(isWritten)
    const done = files.some(isWritten) ? `Installed for ${knownHosts[client].title}.` : "Nothing to change."
    return lines(
      pending ? `Preview for ${knownHosts[client].title}; nothing was written.` : done,
      changeLines(files),
      "",
      `The hooks run: ${commands.awr.map(shellWord).join(" ")} client hook --client ${client}`,
      root?.written && `Codex's sandbox may write the journal's folder, ${root.path} (writable_roots).`,
      root?.written === false &&
        `In a linked worktree, Codex's sandbox cannot write the journal in ${root.path} unless it is in writable_roots: --writable-root adds it.`,
      notes,
      trust,
      !pending && "Activation is not verified until the host's first event arrives.",
      next(pending ? `awr client install --client ${client}${flags} --accept` : `awr client show --client ${client}`)
    )
  }
})

const clientUninstall = defineOperation({
  name: "client uninstall",
  description: "Preview taking AWR's entries out of a host's project settings, and do it with --accept",
  cli: { example: "awr client uninstall --client codex --accept" },
  input: Schema.Struct({ client, accept }),
  output: Schema.Struct({
    ok: Schema.Boolean,
    state: Schema.Literal("preview", "uninstalled"),
    client: Host,
    files: Schema.Array(FileChange)
  }),
  handler: Effect.fnUntraced(function* ({ client = "codex", accept }) {
    const { files } = yield* (yield* settingsModule).uninstall({ client, accept })
    return { ok: true, state: accept ? "uninstalled" : "preview", client, files } as const
  }),
  render: ({ state, client, files }) => {
    const pending = state === "preview" && files.some(isWritten)
    const done = files.some(isWritten) ? `Removed AWR's entries for ${knownHosts[client].title}.` : "Nothing to change."
    return lines(
      pending ? `Preview of removing AWR's entries for ${knownHosts[client].title}; nothing was written.` : done,
      changeLines(files),
      client === "codex" &&
        files.some(({ action, path }) => action === "update" && path.endsWith("hooks.json")) &&
        "Codex trusts hooks by position: any of yours that came after AWR's need approving again.",
      next(pending ? `awr client uninstall --client ${client} --accept` : "awr status")
    )
  }
})

export const operations = [clientInstall, clientUninstall]
