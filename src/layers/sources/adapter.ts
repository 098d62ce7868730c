import type * as Either from "effect/Either"
import type { Diagnostic, Facts } from "../../services/domain/facts.ts"
import type { Domain, SourceOptions } from "../../services/domain/manifest.ts"

/** One file of a source. The BOM is gone and line endings are as saved. */
export interface SourceText {
  /** Relative to the project root, with forward slashes. */
  readonly path: string
  readonly text: string
  readonly domain: Domain
  readonly options: SourceOptions
}

/** Text in, facts and warnings out. A fault is a left value, and then nothing of the file is believed. */
export type Adapter = (source: SourceText) => Either.Either<Facts, Diagnostic>
