import { sessionCheckpoint, sessionReply, sessionWait } from "./checkpoints.ts"
import { compactionOperations } from "./compaction.ts"
import { sessionEnd, sessionList, sessionShow, sessionStart } from "./lifecycle.ts"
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
