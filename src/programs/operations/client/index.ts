import { operations as setup } from "../setup/index.ts"
import { clientBind } from "./bind.ts"
import { clientProgress } from "./progress.ts"
import { clientShow } from "./show.ts"

export const operations = [...setup, clientBind, clientProgress, clientShow]
