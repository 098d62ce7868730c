import { sessionCheckpoint, sessionReply, sessionWait } from "./checkpoints.ts"
import { compactionOperations } from "./compaction.ts"
import { sessionEnd, sessionResume, sessionStart } from "./lifecycle.ts"
import { sessionList, sessionShow } from "./queries.ts"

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
