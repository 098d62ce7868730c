import { handoffCheck, handoffDecline } from "./asking.ts"
import { handoffExport, handoffRefresh, handoffValidate } from "./export.ts"
import { handoffResume } from "./resume.ts"
import { handoffTransfer } from "./transfer.ts"

export const operations = [
  handoffExport,
  handoffRefresh,
  handoffValidate,
  handoffResume,
  handoffCheck,
  handoffDecline,
  handoffTransfer
]
