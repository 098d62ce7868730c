// What a scan observes. None of it says whether any work is done.
import * as Schema from "effect/Schema"
import { hashOf } from "../hash.ts"
import { Text, Texts } from "../sources/facts.ts"

/** `path` is relative to the project root, with forward slashes. Only documents have a fingerprint. */
export const ScannedFile = Schema.Struct({ path: Schema.String, size: Schema.Number, fingerprint: Text })
export type ScannedFile = typeof ScannedFile.Type

export const SkipReason = Schema.Literal(
  "ignored",
  "hidden",
  "vendor_or_build",
  "sensitive_name",
  "nested_project",
  "symlink",
  "special_file",
  "unreadable"
)
export type SkipReason = typeof SkipReason.Type

/** A skipped folder ends in a slash and stands for everything in it. */
export const Skipped = Schema.Struct({ path: Schema.String, reason: SkipReason })
export type Skipped = typeof Skipped.Type

export interface Inventory {
  readonly files: ReadonlyArray<ScannedFile>
  readonly skipped: ReadonlyArray<Skipped>
}

export const GitState = Schema.Union(
  Schema.Struct({
    state: Schema.Literal("repository"),
    /** Null when HEAD is detached. */
    branch: Text,
    /** Null before the first commit. */
    head: Text,
    /** A sample of the changed and untracked paths, relative to the project root. */
    dirty_paths: Texts,
    dirty_total: Schema.Number
  }),
  Schema.Struct({ state: Schema.Literal("none") }),
  Schema.Struct({ state: Schema.Literal("unknown"), reason: Schema.String })
)
export type GitState = typeof GitState.Type

/** How far a file's last change lies behind the newest commit. */
export interface Age {
  readonly commits: number
  readonly days: number
}

/** Leaves out what was skipped, so that a build or a commit does not outdate a review. */
export const inventoryFingerprint = (files: ReadonlyArray<ScannedFile>) => `sha256:${hashOf(files)}`
