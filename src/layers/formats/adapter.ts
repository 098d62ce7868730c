import type * as Either from "effect/Either"
import type { Diagnostic, Facts } from "../../services/domain/sources/facts.ts"
import type { Domain, SourceOptions } from "../../services/domain/sources/manifest.ts"

/** A key as one step of a JSON Pointer. */
export const pointerStep = (key: string) => (/[~/]/.test(key) ? key.replaceAll("~", "~0").replaceAll("/", "~1") : key)

/** Wraps a pure parser of one piece of text, whose result must be plain JSON, so that unchanged pieces are not parsed again. */
export type PieceCache = <Piece>(parse: (text: string) => Piece) => (text: string) => Piece

/** One file of a source. The BOM is gone and line endings are as saved. */
export interface SourceText {
  /** Relative to the project root, with forward slashes. */
  readonly path: string
  readonly text: string
  readonly domain: Domain
  readonly options: SourceOptions
  /** The settings file of the source's tool, such as Backlog.md's config.yml. */
  readonly settings?: string | undefined
  /** Keys that the journal has a history for. A better reading of the same text must not lose them. */
  readonly remembered?: ReadonlyArray<string> | undefined
  readonly cached?: PieceCache | undefined
}

/** Text in, facts and warnings out. A fault is a left value, and then nothing of the file is believed. */
export type Adapter = (source: SourceText) => Either.Either<Facts, Diagnostic>
