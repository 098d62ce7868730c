import { workCreate } from "./create.ts"
import { workEdit } from "./edit.ts"

export const operations = [workCreate, workEdit]
