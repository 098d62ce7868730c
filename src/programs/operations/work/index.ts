import { completionOperations } from "../completion/index.ts"
import { workHistory } from "../event/history.ts"
import { operations as management } from "../management/index.ts"
import { operations as planning } from "../plan/index.ts"
import { claimOperations } from "./claims.ts"
import { workGraph } from "./graph.ts"
import { workList } from "./list.ts"
import { transitionOperations } from "./transitions.ts"

export const operations = [
  workList,
  workGraph,
  workHistory,
  ...planning,
  ...claimOperations,
  ...transitionOperations,
  ...completionOperations,
  ...management
]
