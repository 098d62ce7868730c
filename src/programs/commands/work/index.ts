import { workHistory } from "../../views/history.ts"
import { claimOperations, workIdentify } from "./claims.ts"
import { completionOperations } from "./completion.ts"
import { workGraph } from "./graph.ts"
import { workList } from "./list.ts"
import { closeLoop } from "./loops.ts"
import { workAssess, workManage } from "./management.ts"
import { workCreate, workEdit } from "./planning.ts"
import { workPrepare } from "./prepare.ts"
import { transitionOperations } from "./transitions.ts"

export const operations = [
  workList,
  workGraph,
  workHistory,
  workCreate,
  workEdit,
  ...claimOperations,
  workIdentify,
  ...transitionOperations,
  ...completionOperations,
  workPrepare,
  workAssess,
  workManage,
  closeLoop
]
