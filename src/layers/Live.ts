import * as Layer from "effect/Layer"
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
export const liveEdges = { files: FilesLive, supervisor: SupervisorLive }

export const assemble = (launch: Launch, edges: typeof liveEdges) =>
  ContextCompilerLive.pipe(
    Layer.provideMerge(ClientHooksLive(launch)),
    Layer.provideMerge(SourceIndexLive),
    Layer.provideMerge(TokenizerLive),
    Layer.provideMerge(ScannerLive),
    Layer.provideMerge(edges.supervisor(launch)),
    Layer.provideMerge(JournalLive),
    Layer.provideMerge(IndexFileLive(launch.freshness)),
    Layer.provideMerge(edges.files),
    Layer.provideMerge(WorkspaceLive(launch))
  )

/** Building it opens no file: each service reaches for what it needs on first use. */
export const Live = (launch: Launch) => assemble(launch, liveEdges)
