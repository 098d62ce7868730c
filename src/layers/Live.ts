import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Scope } from "effect/Scope"
import type { Launch } from "../services/Workspace.ts"
import { ClientHooksLive } from "./ClientHooks.ts"
import { ContextCompilerLive } from "./ContextCompiler.ts"
import { FilesLive } from "./Files.ts"
import { IndexFileLive } from "./IndexFile.ts"
import { JournalLive } from "./Journal.ts"
import { ScannerLive } from "./Scanner.ts"
import { SourceIndexLive } from "./SourceIndex.ts"
import { SupervisorLive } from "./Supervisor.ts"
import { TokenizerLive } from "./Tokenizer.ts"
import { WorkspaceLive } from "./Workspace.ts"

/** The parts that reach outside the process, which a test may replace. */
export const liveEdges = { files: FilesLive, statements: Layer.empty, supervisor: SupervisorLive }

/**
 * Builds one more Layer on those before it. `Layer.provideMerge` does the same, but a chain of them memoizes and
 * revisits every link, which takes longer than a query.
 */
const add =
  <Out, E, In>(layer: Layer.Layer<Out, E, In>) =>
  <Built, E0>(before: Effect.Effect<Context.Context<Built | In>, E0, Scope>) =>
    Effect.flatMap(before, (context) =>
      Effect.map(Effect.provide(Layer.build(Layer.fresh(layer)), context), (added) => Context.merge(context, added))
    )

export const assemble = (launch: Launch, edges: typeof liveEdges) =>
  Layer.build(WorkspaceLive(launch)).pipe(
    add(edges.files),
    add(edges.statements),
    add(IndexFileLive(launch.freshness)),
    add(edges.supervisor(launch)),
    add(ScannerLive),
    add(TokenizerLive),
    add(SourceIndexLive),
    add(JournalLive(launch)),
    add(ClientHooksLive(launch)),
    add(ContextCompilerLive),
    Layer.scopedContext
  )

/** Building it opens no file: each service reaches for what it needs on first use. */
export const Live = (launch: Launch) => assemble(launch, liveEdges)
