// Few commands start Git, so that machinery loads on first use.
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import { basename, dirname } from "node:path"
import { Files } from "../../services/Files.ts"
import { Git } from "../../services/Git.ts"
import { Workspace } from "../../services/Workspace.ts"
import { ioError } from "../files/failures.ts"
import { unhideRuntimeFiles } from "./exclude.ts"
import { findKeptSetup } from "./kept-setup.ts"
import { branchOf, linkedProjectsOf, refsSignatureOf, repositoryAt } from "./repository.ts"

const commands = Effect.promise(() => import("./commands.ts"))

export const GitLive = Layer.effect(
  Git,
  Effect.gen(function* () {
    const files = yield* Files
    const { root } = yield* Workspace
    const reading = <A>(read: () => A) => Effect.try({ try: read, catch: ioError("read", ".git") })
    const located = Effect.orElseSucceed(
      reading(() => repositoryAt(root)),
      () => undefined
    )

    return Git.of({
      repository: reading(() => repositoryAt(root)),
      linkedProjects: reading(() => linkedProjectsOf(repositoryAt(root))),
      keptSetup: Effect.sync(() => findKeptSetup(root)),
      unhideRuntimeFiles: reading(() => {
        const repository = repositoryAt(root)
        return !repository || unhideRuntimeFiles(repository)
      }),
      status: Effect.flatMap(commands, ({ observeGit, ProcessesLive }) =>
        Effect.provide(observeGit(root), ProcessesLive)
      ),
      versions: Effect.gen(function* () {
        const repository = yield* located
        return repository && (yield* Effect.promise(() => import("./versions.ts"))).versionsOf(root, repository)
      }),

      branches: Effect.gen(function* () {
        const repository = yield* located
        return (
          repository && (yield* (yield* Effect.promise(() => import("./branches.ts"))).branchesOf(root, repository))
        )
      }),
      branch: Effect.map(located, (repository) => repository && branchOf(repository)),

      refsSignature: Effect.map(located, (repository) => (repository ? refsSignatureOf(repository) : "")),
      trackedDocuments: Effect.flatMap(commands, ({ trackedDocuments }) => trackedDocuments(root)),
      ages: Effect.flatMap(commands, ({ agesByGit }) => agesByGit(root)),
      unmerged: (paths) =>
        Effect.flatMap(
          Effect.promise(() => import("./conflicts.ts")),
          ({ unmergedFiles }) => unmergedFiles(root, paths)
        ),
      isTracked: Effect.fnUntraced(function* (path) {
        const real = Option.getOrUndefined(yield* files.realPath(path))
        if (real === undefined) return false
        const listed = yield* (yield* commands).listByGit(dirname(real))
        return listed.some((file) => file.tracked && file.path === basename(real))
      })
    })
  })
)
