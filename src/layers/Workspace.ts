import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs"
import { hostname } from "node:os"
import { basename, dirname, join, relative, resolve } from "node:path"
import { NotFound } from "../services/domain/errors.ts"
import { manifestPath } from "../services/domain/manifest.ts"
import { type Launch, Workspace } from "../services/Workspace.ts"

const ancestors = (folder: string): ReadonlyArray<string> =>
  dirname(folder) === folder ? [folder] : [folder, ...ancestors(dirname(folder))]

/** The search stops at a checkout's top, so a worktree kept inside another checkout is never taken for it. */
const nearestProject = (cwd: string) => {
  const stop = ancestors(cwd).find((folder) => [manifestPath, ".git"].some((name) => existsSync(join(folder, name))))
  return stop && existsSync(join(stop, manifestPath)) ? stop : cwd
}

/** For a linked worktree: its name, and the project's folder in the main checkout. Read from Git's own files. */
const linkedWorktree = (root: string) => {
  const top = ancestors(root).find((folder) => existsSync(join(folder, ".git")))
  if (!top || !statSync(join(top, ".git")).isFile()) return undefined
  const gitFolder = resolve(top, readFileSync(join(top, ".git"), "utf8").replace("gitdir:", "").trim())
  // A submodule has a .git file too, but no common folder.
  if (!existsSync(join(gitFolder, "commondir"))) return undefined
  const common = resolve(gitFolder, readFileSync(join(gitFolder, "commondir"), "utf8").trim())
  const mainTop = basename(common) === ".git" ? dirname(common) : common
  return { name: basename(gitFolder), mainRoot: join(mainTop, relative(top, root)) }
}

const conversationOf = (env: Launch["env"]) =>
  [
    { host: "codex", id: env["CODEX_THREAD_ID"] ?? "" },
    { host: "claude", id: env["CLAUDE_CODE_SESSION_ID"] ?? "" }
  ].find(({ id }) => id !== "")

const locate = ({ project, cwd, env, program, progress }: Launch) => {
  const root = project === undefined ? nearestProject(realpathSync(cwd)) : realpathSync(resolve(cwd, project))
  if (!statSync(root).isDirectory()) throw new Error("it is not a folder")
  const worktree = linkedWorktree(root)
  const elsewhere = env["AWR_JOURNAL"]
  return Workspace.of({
    root,
    cwd: realpathSync(cwd),
    // A name that survives moving the folder, unless unrelated clones may share the journal.
    checkout: elsewhere ? `${hostname()}:${root}` : worktree ? `worktree ${worktree.name}` : "main",
    journal: elsewhere ? resolve(root, elsewhere) : join(worktree?.mainRoot ?? root, ".awr", "journal.db"),
    program,
    searchPath: env["PATH"] ?? "",
    identity: {
      user: env["USER"] || env["USERNAME"] || "user",
      agent: env["AWR_AGENT"] || undefined,
      conversation: conversationOf(env)
    },
    progress: (text) => Effect.sync(() => progress?.(text))
  })
}

export const WorkspaceLive = (launch: Launch) =>
  Layer.effect(
    Workspace,
    Effect.try({
      try: () => locate(launch),
      catch: (cause) =>
        new NotFound({
          message: `Cannot open the project folder ${launch.project ?? launch.cwd}: ${cause instanceof Error ? cause.message.split(",")[0] : ""}.`,
          hint: "Name an existing folder with --project."
        })
    })
  )
