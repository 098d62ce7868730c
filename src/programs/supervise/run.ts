import * as Effect from "effect/Effect"
import { findExecution, superviseHere } from "../core/executions/lifecycle.ts"

/** The detached supervisor. It has no terminal: what it cannot record shows later as an unknown execution. */
export const supervise = (id: string) => Effect.flatMap(findExecution(id), superviseHere)
