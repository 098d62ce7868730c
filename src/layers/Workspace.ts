import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs"
import { hostname } from "node:os"
import { basename, dirname, join, relative, resolve } from "node:path"
import { ancestors } from "../services/domain/ancestors.ts"
import { reasonOf } from "../services/domain/causes.ts"
import { inClone } from "../services/domain/checkouts.ts"
import { NotFound } from "../services/domain/errors.ts"
import { manifestPath } from "../services/domain/manifest.ts"
import { type Launch, Workspace } from "../services/Workspace.ts"
import { cloneAt } from "./clone-name.ts"
import { type Server, serverIn } from "./journal/setting.ts"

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

const locate = ({ project, cwd, env, program, progress }: Launch, server: Server | undefined) => {
  const root = project === undefined ? nearestProject(realpathSync(cwd)) : realpathSync(resolve(cwd, project))
  if (!statSync(root).isDirectory()) throw new Error("it is not a folder")
  const worktree = linkedWorktree(root)
  const elsewhere = server ? undefined : env["AWR_JOURNAL"]
  const mainRoot = worktree?.mainRoot ?? root
  const journalFile = elsewhere ? resolve(root, elsewhere) : join(mainRoot, ".awr", "journal.db")
  const machine = env["AWR_MACHINE"] || hostname()
  const mark = server && cloneAt(machine, mainRoot, () => existsSync(join(root, manifestPath)))
  const clone = mark?.name ?? null
  const workspace = Workspace.of({
    root,
    cwd: realpathSync(cwd),
    // A name that survives moving the folder, unless unrelated clones may share the journal.
    checkout: elsewhere ? `${machine}:${root}` : inClone(worktree ? `worktree ${worktree.name}` : "main", clone),
    journal: server?.place ?? journalFile,
    journalFile,
    machine,
    clone,
    program,
    searchPath: env["PATH"] ?? "",
    identity: {
      user: env["USER"] || env["USERNAME"] || "user",
      agent: env["AWR_AGENT"] || undefined,
      conversation: conversationOf(env)
    },
    progress: (text) => Effect.sync(() => progress?.(text))
  })
  return { workspace, close: Effect.ignore(Effect.try(() => mark?.keep())) }
}

export const WorkspaceLive = (launch: Launch) =>
  Layer.scoped(
    Workspace,
    Effect.tryMap(serverIn(launch.env["AWR_JOURNAL"]), {
      try: (server) => locate(launch, server),
      catch: (cause) =>
        new NotFound({
          message: `Cannot open the project folder ${launch.project ?? launch.cwd}: ${reasonOf(cause)}.`,
          hint: "Name an existing folder with --project."
        })
    }).pipe(
      Effect.flatMap(({ workspace, close }) =>
        Effect.as(
          Effect.addFinalizer(() => close),
          workspace
        )
      )
    )
  )
