import { handoffCheck, handoffDecline } from "./asking.ts"
import { handoffExport, handoffRefresh, handoffResume, handoffTransfer, handoffValidate } from "./packets.ts"

export const operations = [
  handoffExport,
  handoffRefresh,
  handoffValidate,
  handoffResume,
  handoffCheck,
  handoffDecline,
  handoffTransfer
]
