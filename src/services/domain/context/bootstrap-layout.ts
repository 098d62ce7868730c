import { keyAndTitle } from "../sources/projection.ts"
import { labelled, type Chunk } from "./chunks.ts"
import {
  checkpointChunks,
  executionChunks,
  gapChunks,
  inSection,
  nextActionLine,
  questionChunks,
  ruleChunks
} from "./common-sections.ts"
import type { Dossier } from "./dossier.ts"
import type { Gap } from "./packets.ts"

export const layOutBootstrap = (dossier: Dossier, gaps: ReadonlyArray<Gap>): ReadonlyArray<Chunk> => {
  const { project, revision, checkpoint } = dossier
  const { work, session, branch } = dossier.request
  const about = inSection("Work")
  return [
    ...inSection("")("project", labelled("# ", `${project.name}, revision ${revision}, branch ${branch.name}`)),
    ...(work
      ? [
          ...about("title", labelled("Item: ", keyAndTitle(work, " "))),
          ...about("phase", work.milestone && labelled("Phase: ", work.milestone)),
          ...about("status", `Status: ${work.status}`),
          ...about("next_action", nextActionLine(work.next_action, checkpoint)),
          ...about("blocker", work.blocker && labelled("Blocker: ", work.blocker))
        ]
      : []),
    ...about("session", session && labelled("Session: ", `${session.agent_id}, ${session.status}`)),
    ...ruleChunks(dossier).filter((chunk) => !chunk.optional),
    ...checkpointChunks(checkpoint),
    ...questionChunks(dossier).filter((chunk) => !chunk.optional),
    ...executionChunks(dossier).filter((chunk) => !chunk.optional),
    ...gapChunks(gaps)
  ]
}
