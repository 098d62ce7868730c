import { sessionCheckpoint, sessionReply, sessionWait } from "./checkpoints.ts"
import { compactionOperations } from "./compaction.ts"
import { sessionEnd, sessionStart } from "./lifecycle.ts"
import { sessionList, sessionShow } from "./queries.ts"
import { sessionResume } from "./resume.ts"

export const operations = [
  sessionStart,
  sessionList,
  sessionShow,
  sessionCheckpoint,
  sessionWait,
  sessionReply,
  sessionEnd,
  sessionResume,
  ...compactionOperations
]
