import type * as Layer from "effect/Layer"
import type { ClientHooks } from "./ClientHooks.ts"
import type { ContextCompiler } from "./ContextCompiler.ts"
import type { Files } from "./Files.ts"
import type { Git } from "./Git.ts"
import type { Journal } from "./Journal.ts"
import type { Scanner } from "./Scanner.ts"
import type { SourceIndex } from "./SourceIndex.ts"
import type { Supervisor } from "./Supervisor.ts"
import type { Launch, Workspace } from "./Workspace.ts"
import type { AwrError } from "./domain/errors.ts"

/** All that a Layer gives a program. */
export type Services =
  Workspace | Files | Git | Scanner | SourceIndex | Journal | ContextCompiler | Supervisor | ClientHooks

/** How a program gets its services: an entry point passes the live Layer, a test the test Layer. */
export type ServicesFor = (launch: Launch) => Layer.Layer<Services, AwrError>
