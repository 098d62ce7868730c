// Follows a caller into another checkout of the project that a program serves.
import * as Effect from "effect/Effect"
import { resolve } from "node:path"
import type { ServicesFor } from "../../services/Services.ts"
import { SourceIndex } from "../../services/SourceIndex.ts"
import { Workspace, type Launch } from "../../services/Workspace.ts"
import { InvalidInput } from "../../services/domain/errors.ts"

const projectId = Effect.flatMap(SourceIndex, (index) => Effect.map(index.project, ({ id }) => id))

/** The launch for an agent in `folder`, which must lie in a checkout of the project that is served. */
export const launchIn = Effect.fnUntraced(function* (folder: string, home: Launch, servicesFor: ServicesFor) {
  const served = yield* Effect.provide(Workspace, servicesFor(home))
  const launch = { ...home, project: undefined, cwd: resolve(served.root, folder) }
  const refusal = new InvalidInput({
    message: `${launch.cwd} is not in a checkout of the project at ${served.root}.`,
    hint: "Set cwd to the project's folder in a linked Git worktree, or leave it out."
  })
  const asked = yield* Effect.mapError(Effect.provide(Workspace, servicesFor(launch)), () => refusal)
  if (asked.root === served.root) return launch
  if (asked.journal !== served.journal) return yield* refusal
  // AWR_JOURNAL gives every folder the same journal, so the manifests have to agree as well.
  const [ours, theirs] = yield* Effect.forEach([home, launch], (it) => Effect.provide(projectId, servicesFor(it)))
  return ours === theirs ? launch : yield* refusal
})

/** The launch as it is if it lies in a checkout of the project at `home`, or if there is none. Otherwise that project's. */
export const launchAround = (home: string, launch: Launch, servicesFor: ServicesFor): Effect.Effect<Launch> => {
  const atHome = { ...launch, cwd: home }
  return Effect.provide(projectId, servicesFor(atHome)).pipe(
    Effect.zipRight(Effect.orElseSucceed(launchIn(launch.cwd, atHome, servicesFor), () => atHome)),
    Effect.orElseSucceed(() => launch)
  )
}
