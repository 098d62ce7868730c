import { workGraph } from "./graph.ts"
import { workList } from "./list.ts"
import { workShow } from "./show.ts"

export const operations = [workList, workShow, workGraph]
