import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { existsSync, realpathSync, statSync } from "node:fs"
import { hostname } from "node:os"
import { join, resolve } from "node:path"
import { isDeepStrictEqual } from "node:util"
import { type Launch, Workspace } from "../../services/Workspace.ts"
import { reasonOf } from "../../services/domain/causes.ts"
import { NotFound } from "../../services/domain/errors.ts"
import { inClone } from "../../services/domain/journal/checkouts.ts"
import { manifestPath } from "../../services/domain/sources/manifest.ts"
import { ancestors } from "../../services/domain/sources/source-paths.ts"
import { repositoryAt } from "../git/repository.ts"
import { type Server, serverIn } from "../journal/engines/setting.ts"
import { cloneAt } from "./clone-name.ts"

/** The search stops at a checkout's top, so a worktree kept inside another checkout is never taken for it. */
const nearestProject = (cwd: string) => {
  const stop = ancestors(cwd).find((folder) => [manifestPath, ".git"].some((name) => existsSync(join(folder, name))))
  return stop && existsSync(join(stop, manifestPath)) ? stop : cwd
}

const locate = ({ project, cwd, env, program }: Launch, server: Server | undefined) => {
  const root = project === undefined ? nearestProject(realpathSync(cwd)) : realpathSync(resolve(cwd, project))
  if (!statSync(root).isDirectory()) throw new Error("it is not a folder")
  const git = repositoryAt(root)
  const elsewhere = server ? undefined : env["AWR_JOURNAL"]
  const mainRoot = git?.worktree ? (git.mainRoot ?? join(git.common, git.prefix)) : root
  const journalFile = elsewhere ? resolve(root, elsewhere) : join(mainRoot, ".awr", "journal.db")
  const machine = env["AWR_MACHINE"] || hostname()
  const mark = server && cloneAt(machine, mainRoot, () => existsSync(join(root, manifestPath)))
  const clone = mark?.name ?? null
  const place = {
    root,
    cwd: realpathSync(cwd),
    // A name that survives moving the folder, unless unrelated clones may share the journal.
    checkout: elsewhere ? `${machine}:${root}` : inClone(git?.worktree ? `worktree ${git.worktree}` : "main", clone),
    journal: server?.place ?? journalFile,
    journalFile,
    machine,
    clone,
    program,
    searchPath: env["PATH"] ?? ""
  }
  return { place, close: Effect.ignore(Effect.try(() => mark?.keep())) }
}

export const WorkspaceLive = (launch: Launch) =>
  Layer.scoped(
    Workspace,
    Effect.gen(function* () {
      const located = Effect.tryMap(serverIn(launch.env["AWR_JOURNAL"]), {
        try: (server) => locate(launch, server),
        catch: (cause) =>
          new NotFound({
            message: `Cannot open the project folder ${launch.project ?? launch.cwd}: ${reasonOf(cause)}.`,
            hint: "Name an existing folder with --project."
          })
      })
      const { place, close } = yield* located
      yield* Effect.addFinalizer(() => close)
      return Workspace.of({
        ...place,
        isCurrent: Effect.match(located, {
          onSuccess: (now) => isDeepStrictEqual(now.place, place),
          onFailure: () => false
        }),
        progress: (text) => Effect.sync(() => launch.progress?.(text))
      })
    })
  )
