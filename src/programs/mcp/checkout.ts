// A server stays where its host started it, while the agent may move on into a worktree.
import * as Effect from "effect/Effect"
import { resolve } from "node:path"
import { InvalidInput } from "../../services/domain/errors.ts"
import { SourceIndex } from "../../services/SourceIndex.ts"
import { type Launch, Workspace } from "../../services/Workspace.ts"
import type { ServicesFor } from "../operations/operation.ts"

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
