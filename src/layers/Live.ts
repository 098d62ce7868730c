import * as Layer from "effect/Layer"
import type { Launch } from "../services/Workspace.ts"
import { ContextCompilerLive } from "./context/ContextCompiler.ts"
import { FilesLive } from "./files/Files.ts"
import { GitLive } from "./git/Git.ts"
import { ClientHooksLive } from "./hosts/ClientHooks.ts"
import { IndexFileLive } from "./index/IndexFile.ts"
import { SourceIndexLive } from "./index/SourceIndex.ts"
import { JournalLive } from "./journal/Journal.ts"
import { ScannerLive } from "./scanner/Scanner.ts"
import { SupervisorLive } from "./supervisor/Supervisor.ts"
import { TokenizerLive } from "./tokenizer/Tokenizer.ts"
import { WorkspaceLive } from "./workspace/Workspace.ts"

/** The parts that reach outside the process, which a test may replace. */
export const liveEdges = { files: FilesLive, statements: Layer.empty, supervisor: SupervisorLive }

export const layerWith = (launch: Launch, edges: typeof liveEdges) => {
  const machine = Layer.provideMerge(Layer.merge(edges.files, edges.statements), WorkspaceLive(launch))
  const tools = Layer.mergeAll(IndexFileLive, GitLive, edges.supervisor(launch)).pipe(Layer.provideMerge(machine))
  const readers = Layer.mergeAll(ScannerLive, TokenizerLive, SourceIndexLive).pipe(Layer.provideMerge(tools))
  const stores = Layer.merge(JournalLive(launch), ClientHooksLive(launch)).pipe(Layer.provideMerge(readers))
  return Layer.provideMerge(ContextCompilerLive, stores)
}

/** Building it opens no file: each service reaches for what it needs on first use. */
export const Live = (launch: Launch) => layerWith(launch, liveEdges)
