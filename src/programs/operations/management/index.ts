import { workAssess } from "./assess.ts"
import { workManage } from "./manage.ts"
import { workPrepare } from "./prepare.ts"

export const operations = [workPrepare, workAssess, workManage]
