// Input fields that steer what a context holds.
import { callerFields, sourceSha, text, texts } from "../fields.ts"

export const subjectFields = {
  work: text("The work item (default: the session's, or the only one under way)"),
  ...callerFields
}

export const scopeFields = {
  goals: texts("Show this goal instead of the linked ones"),
  paths: texts("A file that the work touches, for choosing rules"),
  tags: texts("A tag of the work, for choosing rules"),
  source_sha: sourceSha
}
export const scopeFlags = { goals: "goal", paths: "path", tags: "tag" }

export const fromCheckpoint = text("Start from this checkpoint instead of the latest")
